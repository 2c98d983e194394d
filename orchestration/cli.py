"""The `wattcast` command. Subcommands import their libraries when they run, so that help is instant."""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from assets.garbage import collect_less_often
from dbt_like_sql.errors import LakeError
from forecasting.errors import InputError
from orchestration import commands


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wattcast", description="Forecast electric load, once or every night.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{found.name}")
        summary, _, details = (command.__doc__ or "").partition("\n")
        subparser = subparsers.add_parser(found.name, help=summary.rstrip("."), description=summary, epilog=details)
        command.add_arguments(subparser)
        subparser.set_defaults(run_command=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Spinning OpenMP threads make processes that share cores many times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    collect_less_often()
    arguments = build_parser().parse_args(argv)
    try:
        status = arguments.run_command(arguments) or 0
        sys.stdout.flush()
        return status
    except (InputError, LakeError) as error:
        print(f"wattcast: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # As with `| head`. Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
