"""A column of times, however they are spelt. All of it is read one way, or not at all."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import product
from operator import attrgetter

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.diagnostics import InputError, OptionError, Position

ORDERS = ("ymd", "dmy", "mdy")

_NUMBER = lazy_pattern(r"\d+(?:[.,]\d+)?")
_MONTHS = "january february march april may june july august september october november december"
_CLOCK = lazy_pattern(
    r"""(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:](?P<part>\d+))?)?
    \s*(?:(?P<half>[ap])\.?m\b\.?)?\s*(?P<utc>z\b|utc|gmt)?
    \s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?""",
    re.VERBOSE,
)
_FILLERS = lazy_pattern(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of)\b|(?<=\d)(?:st|nd|rd|th|t)\b"
)
_COMPACT = lazy_pattern(r"(?P<day>\d{6,8})(?:[ T_]?(?P<clock>\d{4}(?:\d\d)?)|(?P<rest>[ T].+))?")
_DAY = timedelta(days=1)
_LONGEST = 80
_ZONE = attrgetter("tzinfo")


class NotIsoError(Exception):
    """Raised for a time that is not ISO 8601, so that its whole column goes to `read_times`."""


class IsoTimes:
    """Reads a column piece by piece, while it is in ISO 8601, all with zones or all without."""

    def __init__(self) -> None:
        self._kinds_of_zone: set[type] = set()

    def read(self, texts: Sequence[str]) -> list[datetime]:
        try:
            times = list(map(datetime.fromisoformat, map(str.strip, texts)))
        except ValueError:
            raise NotIsoError from None
        self._kinds_of_zone.update(map(type, map(_ZONE, times)))
        if len(self._kinds_of_zone) > 1 or (texts and _NUMBER.fullmatch(texts[0].strip())):
            raise NotIsoError
        return times


def is_dated(text: str) -> bool:
    """Whether a cell looks like a date."""
    day, clock = _parted(text)
    return clock is not None and any(_date(day, order) for order in ORDERS)


def read_times(
    texts: Sequence[str], lines: Sequence[int], order: str | None = None
) -> Sequence[datetime | float]:
    """The times in a column, all read one way.

    Numbers, such as a spreadsheet's or seconds since 1970, stay numbers, unless all spell dates.
    """
    texts = _separated(texts, order) or texts
    if all(_NUMBER.fullmatch(text.strip()) for text in texts):
        return [float(text.replace(",", ".")) for text in texts]
    try:
        times = list(map(datetime.fromisoformat, map(str.strip, texts)))
    except ValueError:
        times = _spelt(list(map(str.strip, texts)), lines, [order] if order else ORDERS)
    zones = list(map(_ZONE, times))
    if 0 < zones.count(None) < len(zones):
        first = zones.index(None)
        fault = "has no time zone and other times do, so they have no order"
        raise InputError.at(f"{texts[first].strip()!r} {fault}", Position(lines[first]))
    return times


def _separated(texts: Sequence[str], order: str | None) -> list[str] | None:
    """Compact dates, such as `01032024 1030`, with separators. None if not all are such dates.

    Six digits are a date only under a given order. Seven are eight, less a zero that a spreadsheet
    dropped.
    """
    parts = []
    for text in texts:
        match = _COMPACT.fullmatch(text.strip())
        if not match or (len(match["day"]) == 6 and not order):
            return None
        parts.append(match)
    for each in [order] if order else ORDERS:
        days = {match["day"]: _with_dashes(match["day"], each) for match in parts}
        dates = [_date(day, each) for day in days.values()]
        if all(read and (order or 1900 <= read.year < 2100) for read in dates):
            return [
                days[match["day"]] + (match["rest"] or _with_colons(match["clock"] or ""))
                for match in parts
            ]
    return None


def _with_dashes(digits: str, order: str) -> str:
    digits = digits.zfill(8) if len(digits) == 7 else digits
    first = len(digits) - 4 if order == "ymd" else 2
    return f"{digits[:first]}-{digits[first : first + 2]}-{digits[first + 2 :]}"


def _with_colons(digits: str) -> str:
    return " " + ":".join(re.findall("..", digits))


def _spelt(texts: Sequence[str], lines: Sequence[int], orders: Sequence[str]) -> list[datetime]:
    """The order of day, month and year is settled on the distinct days, which are few."""
    parts = list(map(_parted, texts))
    firsts: dict[str, int] = {}  # where each day first comes; "" is a time that is faulty
    for index, (day, clock) in enumerate(parts):
        firsts.setdefault("" if clock is None else day, index)
    readings = {order: {day: _date(day, order) for day in firsts} for order in orders}
    faults = {
        order: next((firsts[day] for day, read in days.items() if read is None), len(texts))
        for order, days in readings.items()
    }
    if (furthest := max(faults.values())) < len(texts):
        text = texts[furthest]
        fault = "is not a time that can be read" if text else "is an empty time"
        if is_dated(text):
            fault = (
                "has its day and month in another order than the other dates, or `Columns.dates`"
            )
        message = f"{text[:_LONGEST]!r} {fault}; ISO 8601 always works"
        raise OptionError(message, "Columns.dates", position=Position(lines[furthest]))
    order, *others = (each for each in orders if faults[each] == len(texts))
    days = readings[order]
    for other, day in product(others, firsts):
        if days[day] != (rival := readings[other][day]):
            message = (
                f"the date in {texts[firsts[day]]!r} is ambiguous: it could be {days[day]} or "
                f"{rival}; give `Columns.dates` {order} or {other}"
            )
            raise OptionError(message, "Columns.dates", position=Position(lines[firsts[day]]))
    times = (datetime.combine(days[day], clock) for day, clock in parts)  # type: ignore[arg-type]
    return [each + _DAY if each.fold else each for each in times]


def _parted(text: str) -> tuple[str, time | None]:
    """The text around the time of day, and that time: midnight if none is given, None if faulty."""
    if len(text) > _LONGEST:
        return "", None
    text = text.lower()
    if clock := _CLOCK.search(text):
        return f"{text[: clock.start()]} {text[clock.end() :]}", _time(clock)
    return text, time()


def _time(clock: re.Match[str]) -> time | None:
    """A time of day. The day's end, `24:00`, is the later of its two midnights: its fold is 1."""
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    with suppress(ValueError):
        zone = UTC if clock["utc"] else None
        if clock["sign"]:
            offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
            zone = timezone(offset if clock["sign"] == "+" else -offset)
        parts = (clock["minute"], clock["second"] or 0, (clock["part"] or "").ljust(6, "0")[:6])
        minute, second, microsecond = map(int, parts)
        if (hour, minute, second, microsecond) == (24, 0, 0, 0):
            return time(tzinfo=zone, fold=1)
        return time(hour, minute, second, microsecond, zone)
    return None


def _date(text: str, order: str) -> date | None:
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
        return None if century is None else date(century + int(year), number, int(day))
    return None
