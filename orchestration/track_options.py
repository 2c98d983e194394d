"""The TRACK options that several commands share."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecasting.track import Track


def add_track_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to forecast, and when")
    group.add_argument("--horizon", help="how far ahead: 24h (the default), 6d, 6mo or next-day")
    group.add_argument("--step", help="such as 15min, 1h, 1d or 1mo; default: the readings' own")
    group.add_argument("--issue-time", metavar="HH:MM", help="local time at which a forecast is made")
    group.add_argument("--delay", metavar="DURATION", help="how late readings usually arrive; default: 0h")


def track_from(arguments: argparse.Namespace) -> "Track":
    from forecasting.track import Track

    return Track.of(vars(arguments))
