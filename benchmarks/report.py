"""Time `wattcast report` on a project that has forecasts, and the page in Chromium.

Usage: python -m benchmarks.report DIR
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measuring import WATTCAST, measure

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path = Path(scratch, "report.html")
        cost = measure([WATTCAST, "report", "-p", sys.argv[1], "--out", path])
        print(f"Written in {cost.seconds:.1f} s, {path.stat().st_size / 1e6:.2f} MB")

        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tools = page.context.new_cdp_session(page)

        def busy_seconds(work: Callable[[], object]) -> float:
            """CPU time of the page's main thread."""
            tools.send("Performance.enable", {"timeDomain": "threadTicks"})
            work()
            page.evaluate(PAINTED)
            metrics = tools.send("Performance.getMetrics")["metrics"]
            tools.send("Performance.disable")
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        opening = busy_seconds(lambda: page.goto(path.as_uri()))
        sites = page.locator(".site").count()
        jumping = busy_seconds(lambda: page.evaluate(f"location.hash = 'site-{sites}'"))
        print(f"{sites} sections: {opening:.2f} CPU s to open, {jumping:.2f} to show the last")


if __name__ == "__main__":
    main()
