"""Reading the stretch of days that a text speaks of."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from memarch.text.words import fold

MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3} | {
    word: n
    for n, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"], 1
    )
}
_DAY_WORDS = {
    -2: "the day before yesterday|anteayer|vorgestern|前天",
    2: "the day after tomorrow|pasado manana|ubermorgen|后天",
    -1: "yesterday|last night|ayer|anoche|gestern|昨天|昨晚",
    0: "today|tonight|this (?:morning|afternoon|evening)|hoy|heute|今天",
    1: "tomorrow|明天",
}
_MONTH = "(?P<month>" + "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = "(?P<unit>day|weekend|week|month|year)"
_UNIT_DAYS = {"day": 1, "weekend": 7, "week": 7, "month": 30, "year": 365}
_STEP = {"last": -1, "this": 0, "next": 1}


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    # Relative words name other days when they are said on another day.
    relative: bool = False
    has_year: bool = True

    def days_from(self, day: date) -> int:
        """How far a day lies outside the period. One that names no year recurs each year."""
        if not self.has_year:
            day += timedelta(round(365.25 * round((self.first - day).days / 365.25)))
        return max((self.first - day).days, (day - self.last).days, 0)


def period_in(text: str, today: date) -> Period | None:
    """The most exact period that the text names, with words such as "yesterday" counted from `today`."""
    folded = fold(text)
    for pattern, read in _READERS:
        if match := pattern.search(folded):
            try:
                return read(match.groupdict(), today)
            except (ValueError, OverflowError):  # 31 February
                continue
    return None


def tells_time(text: str) -> bool:
    return _TIME_WORDS.search(text.lower()) is not None


def _month(year: int, month: int) -> tuple[date, date]:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])


def _calendar(parts: dict[str, str], today: date) -> Period:
    year, name = int(parts.get("year") or today.year), parts.get("month")
    if not name:
        return Period(date(year, 1, 1), date(year, 12, 31))
    month = int(name) if name.isdigit() else [full[:3] for full in MONTHS].index(name[:3]) + 1
    span = (date(year, month, int(parts["day"])),) * 2 if parts.get("day") else _month(year, month)
    return Period(*span, has_year=bool(parts.get("year")))


def _stepped(parts: dict[str, str], today: date) -> Period:
    step, unit = _STEP[parts["step"]], parts["unit"]
    if unit == "year":
        return Period(date(today.year + step, 1, 1), date(today.year + step, 12, 31), relative=True)
    if unit == "month":
        return Period(*_month(today.year, today.month + step), relative=True)
    monday = today - timedelta(today.weekday() - 7 * step)
    return Period(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6), relative=True)


def _days(parts: dict[str, str]) -> int:
    count = parts.get("count") or "a"
    return (_COUNTS.get(count) or int(count)) * _UNIT_DAYS[parts["unit"]]


def _counted(sign: int) -> Callable[[dict[str, str], date], Period]:
    def read(parts: dict[str, str], today: date) -> Period:
        middle, slack = today + timedelta(sign * _days(parts)), timedelta(_UNIT_DAYS[parts["unit"]] // 2)
        return Period(middle - slack, middle + slack, relative=True)

    return read


def _up_to_today(parts: dict[str, str], today: date) -> Period:
    return Period(today - timedelta(_days(parts)), today, relative=True)


def _weekday(parts: dict[str, str], today: date) -> Period:
    ahead = (WEEKDAYS.index(parts["weekday"]) - today.weekday()) % 7
    day = today + timedelta({"last": ahead - 7, "this": ahead, "next": ahead or 7}[parts["step"]])
    return Period(day, day, relative=True)


def _offset(days: int) -> Callable[[dict[str, str], date], Period]:
    return lambda _, today: Period(today + timedelta(days), today + timedelta(days), relative=True)


_READERS = [
    (re.compile(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])"), read)
    for pattern, read in [
        (rf"{_YEAR}[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH}\.? (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        *((words, _offset(days)) for days, words in _DAY_WORDS.items()),
        (rf"(?P<step>last|this|next) (?P<weekday>{'|'.join(WEEKDAYS)})", _weekday),
        (rf"{_COUNT} {_UNIT}s? ago", _counted(-1)),
        (rf"(?:past|the last) (?:{_COUNT} )?{_UNIT}s?(?! of)", _up_to_today),
        (r"(?P<step>last|this|next) (?P<unit>weekend|week|month|year)(?! of)", _stepped),
        # A bare "may" or "march" is a verb, and a bare number may be a port.
        (rf"(?:in|during|since|of|last|early|late|mid)[ -]{_MONTH}", _calendar),
        (rf"(?:in|during|since|of|summer|winter|spring|fall|autumn) {_YEAR}", _calendar),
    ]
]
_TIME_WORDS = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this|past) (?:night|week|weekend|month|year"
    rf"|morning|summer|winter|spring|fall|autumn|mon|tues?|wed|thurs?|fri|sat|sun)|{'|'.join(WEEKDAYS)}"
    rf"|{'|'.join(name for name in MONTHS if name != 'may')}|in may|(?:19|20)\d\d|the other day"
    r"|(?:days|weeks|months|years))\b"
)
