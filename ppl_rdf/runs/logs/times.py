"""A column of times, however they are spelt. All of it is read one way, or not at all."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache, partial
from operator import attrgetter

from ppl_rdf.model.diagnostics import InputError, Position

ORDERS = ("ymd", "dmy", "mdy")

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_MONTHS = "january february march april may june july august september october november december"
_CLOCK = re.compile(
    r"""(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:](?P<part>\d+))?)?
    \s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?P<utc>z\b|utc|gmt)?
    \s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?""",
    re.VERBOSE,
)
_FILLERS = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of)\b|(?<=\d)(?:st|nd|rd|th|t)\b"
)
_LONGEST = 80


def is_dated(text: str) -> bool:
    """Whether a cell looks like a date."""
    return any(_reading(text, order) for order in ORDERS) and not text.strip().isdecimal()


def read_times(
    texts: Sequence[str], lines: Sequence[int], order: str | None = None
) -> Sequence[datetime | float]:
    """Numbers, such as a spreadsheet's or seconds since 1970, stay numbers."""
    if all(_NUMBER.fullmatch(text.strip()) for text in texts):
        return [float(text.replace(",", ".")) for text in texts]
    try:
        times = list(map(datetime.fromisoformat, texts))
    except ValueError:
        times = _spelt(texts, lines, [order] if order else ORDERS)
    zones = list(map(attrgetter("tzinfo"), times))
    if None in zones and any(zones):
        first = zones.index(None)
        message = f"{texts[first]!r} has no time zone and other times do, so they have no order"
        raise InputError.at(message, Position(lines[first]))
    return times


def _spelt(texts: Sequence[str], lines: Sequence[int], orders: Sequence[str]) -> list[datetime]:
    readings: dict[str, list[datetime]] = {}
    furthest = 0
    for order in orders:
        times = []
        for time in map(partial(_reading, order=order), texts):
            if time is None:
                break
            times.append(time)
        else:
            readings[order] = times
        furthest = max(furthest, len(times))
    if not readings:
        text, position = texts[furthest], Position(lines[furthest])
        fault = "is not a time that can be read" if text.strip() else "is an empty time"
        if is_dated(text):
            fault = "has its day and month in another order than the other dates, or --dates"
        raise InputError.at(f"{text[:_LONGEST]!r} {fault}; ISO 8601 always works", position)
    (order, times), *others = readings.items()
    for other, rivals in others:
        for index in (n for n, time in enumerate(times) if time != rivals[n]):
            message = (
                f"the date in {texts[index]!r} is ambiguous: it could be {times[index].date()} or "
                f"{rivals[index].date()}; give --dates {order} or --dates {other}"
            )
            raise InputError.at(message, Position(lines[index]))
    return times


def _reading(text: str, order: str) -> datetime | None:
    if len(text) > _LONGEST:
        return None
    text = text.strip().lower()
    clock = _CLOCK.search(text)
    day = _date(f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text, order)
    if day is None or clock is None:
        return day
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    with suppress(ValueError):
        zone = UTC if clock["utc"] else None
        if clock["sign"]:
            offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
            zone = timezone(offset if clock["sign"] == "+" else -offset)
        parts = (clock["minute"], clock["second"] or 0, (clock["part"] or "").ljust(6, "0")[:6])
        minute, second, microsecond = map(int, parts)
        return datetime(day.year, day.month, day.day, hour, minute, second, microsecond, zone)
    return None


@lru_cache(maxsize=4096)
def _date(text: str, order: str) -> datetime | None:
    """A year of four digits and a month's name stand where they do, whatever the order says."""
    words = re.findall(r"[0-9]+|[^\W\d_]+", _FILLERS.sub(" ", text))
    if len(words) != 3:
        return None
    if len(words[0]) == 4 and words[0].isdecimal():
        order = "ymd"
    elif len(words[2]) == 4 and words[2].isdecimal():
        named = "mdy" if words[0].isalpha() else "dmy" if words[1].isalpha() else order
        order = "" if named == "ymd" else named
    if not order:
        return None
    year, month, day = (words[order.index(letter)] for letter in "ymd")
    names = (n for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(month[:9]))
    with suppress(ValueError):
        number = int(month) if len(month) < 3 else next(names, 0)
        century = {4: 0, 2: 1900 if int(year) > 68 else 2000}.get(len(year))
        return None if century is None else datetime(century + int(year), number, int(day))
    return None
