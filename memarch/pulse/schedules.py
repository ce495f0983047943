"""When something is next due."""

import re
from datetime import UTC, datetime, timedelta

from memarch.records.errors import InputError
from memarch.records.pulse import Chore

# Far enough for any 29 February.
_HORIZON = timedelta(days=8 * 366)
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_SPAN = re.compile(r"(?:\*|(?P<first>[0-7])(?:-(?P<last>[0-7]))?)(?:/(?P<step>[1-7]))?")


def after_interval(seconds: int | None, now: datetime) -> datetime | None:
    return now + timedelta(seconds=seconds) if seconds else None


def rescheduled(chore: Chore, now: datetime) -> Chore:
    """Counted from now, so runs that were missed are not made up one by one."""
    due_at = next_by_cron(chore.cron, now) if chore.cron else after_interval(chore.interval_seconds, now)
    return chore.model_copy(update={"due_at": due_at if chore.enabled else None})


def next_by_cron(line: str, now: datetime) -> datetime:
    """In the system's time zone, and by cron's own rules where APScheduler's differ."""
    from apscheduler.triggers.cron import CronTrigger
    from tzlocal import get_localzone

    try:
        if len(fields := line.lower().split()) != 5:
            raise ValueError("it needs five fields")
        minute, hour, day, month, weekday = fields
        by_date, by_weekday = {"day": day}, {"day_of_week": _weekdays(weekday)}
        # Given both a date and a weekday, cron runs on either.
        days = [by_date | by_weekday] if "*" in (day[0], weekday[0]) else [by_date, by_weekday]
        shared = {"minute": minute, "hour": hour, "month": month, "end_date": now + _HORIZON}
        triggers = [CronTrigger(timezone=get_localzone(), **shared, **one) for one in days]
        times = [trigger.get_next_fire_time(None, now + timedelta(seconds=1)) for trigger in triggers]
        if not any(times):
            raise ValueError("that day never comes")
    except ValueError as error:
        raise InputError(
            f'"{line}" is no cron line ({error}). Give minute, hour, day, month and weekday, such as "0 8 * * mon-fri".'
        ) from None
    soonest: datetime = min(one.astimezone(UTC) for one in times if one)
    is_repeated_hour = soonest.astimezone(get_localzone()).fold  # The clocks have gone back.
    return next_by_cron(line, soonest) if is_repeated_hour and hour[0] != "*" else soonest


def _weekdays(field: str) -> str:
    """By name, since cron counts from Sunday and APScheduler from Monday."""
    numbered = re.sub("|".join(_WEEKDAYS), lambda name: str(_WEEKDAYS.index(name[0])), field.replace("-sun", "-7"))
    days: list[int] = []
    for part in numbered.split(","):
        span = _SPAN.fullmatch(part)
        first = int(span["first"] or 0) if span else 0
        is_one_day = span and span["first"] and not span["step"]
        if not span or (last := int(span["last"] or (first if is_one_day else 7))) < first:
            raise ValueError("a weekday is 0 to 7 or sun to sat, and a range runs forwards")
        days += range(first, last + 1, int(span["step"] or 1))
    return ",".join(_WEEKDAYS[day % 7] for day in days)
