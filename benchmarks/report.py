"""Time `wattcast report` on a project that has forecasts, and the page in Chromium.

Usage: python -m benchmarks.report DIR
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path, started = Path(scratch, "report.html"), time.perf_counter()
        command = [Path(sys.executable).with_name("wattcast"), "report", "-p", sys.argv[1], "--out", path]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"Written in {time.perf_counter() - started:.1f} s, {path.stat().st_size / 1e6:.2f} MB")

        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate(PAINTED)
        opened = time.perf_counter() - started
        sites = page.locator(".site").count()
        started = time.perf_counter()
        page.evaluate(f"location.hash = 'site-{sites}'; {PAINTED}")
        print(
            f"{sites} sections: opened in {opened:.2f} s, the last one shown in {time.perf_counter() - started:.2f} s"
        )


if __name__ == "__main__":
    main()
