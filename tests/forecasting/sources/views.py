"""What was read, in forms that are easy to compare with a hand-worked value."""


def times(load_file):
    return [f"{time:%Y-%m-%d %H:%M}" for time in load_file.readings["time"]]


def clock_times(load_file):
    return " ".join(f"{time:%H:%M}" for time in load_file.readings["time"])


def values(load_file):
    return load_file.readings["reading"].tolist()


def by_site(load_file):
    return {site: rows["reading"].tolist() for site, rows in load_file.readings.groupby("site")}


def table(header, *columns, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"
