"""The two forms in which the store keeps time: a UTC time and a local day. Both sort as text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from memory_tiered.errors import RefusedError

# Seconds since 1970 stay below this until the year 5138, so a larger number is milliseconds.
_MILLISECONDS_FROM = 1e11
# Outside these years a date is a slip or a way to say "never", and not every system can reckon with it.
_YEARS = range(1900, 3000)
_UNIX_TIME = re.compile(r"\d{9,13}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"\A(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
_DAY_AND_HOUR = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ] ?(\d\d?)(:.{2,30}))?")


def now() -> datetime:
    return datetime.now(UTC)


def to_time(moment: datetime) -> str:
    """A moment with no zone is taken as local."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def local_day(time: str) -> str:
    return _day_of(datetime.fromisoformat(time))


def _day_of(moment: datetime) -> str:
    with suppress(OverflowError, OSError, ValueError):  # at either end of the calendar, the day stays as written
        moment = moment.astimezone() if moment.tzinfo else moment
    return moment.date().isoformat()


def is_far(day: str) -> bool:
    return int(day[:4]) not in _YEARS


def check_start(day: str) -> None:
    """For the day from which an entry holds."""
    if is_far(day):
        raise RefusedError(f"Not saved: nothing can date from {day}. Give a year from {_YEARS[0]} to {_YEARS[-1]}.")


def as_expiry(day: str | None) -> str | None:
    """Other programs write "never" as the last day that they have."""
    return None if day and int(day[:4]) > _YEARS[-1] else day


def is_ahead(day: str, today: str) -> bool:
    """Whether only a wrong clock can have recorded this day or time. A time zone explains up to two days."""
    return day[:10] > (date.fromisoformat(today) + timedelta(days=2)).isoformat()


def read_time(value: object) -> str | None:
    """A time from ISO 8601 text, or from seconds or milliseconds since 1970. None if it is neither."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value.strip())
        elif isinstance(value, int | float) and not isinstance(value, bool):
            moment = datetime.fromtimestamp(value / 1000 if value > _MILLISECONDS_FROM else value, UTC)
        else:
            return None
        return to_time(moment) if 1970 < moment.year < 9000 else None
    except (ValueError, OverflowError, OSError):
        return None


def read_day(value: str | date) -> str:
    """A day that a person typed. Only year-first is taken, because 01/02/2026 is two different days."""
    try:
        moment = datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise RefusedError(f"'{value}' is not a date. Write it as YYYY-MM-DD.") from None
    return _day_of(moment)


def read_loose_time(value: object) -> str | None:
    """As `read_time`, and other spellings that can mean only one moment. 01/02/2026 is not one of them."""
    if (time := read_time(value)) or not isinstance(value, str):
        return time
    text = value.strip()
    if _UNIX_TIME.fullmatch(text):
        return read_time(float(text))
    if found := _DAY_AND_HOUR.fullmatch(_with_iso_day(text)):
        day, hour, rest = found.groups()
        rest = re.sub(r" ?(?:UTC|GMT|z)$", "Z", rest or ":00").replace(" ", "")
        return read_time(f"{day}T{hour or 0:0>2}{rest}")
    from email.utils import parsedate_to_datetime  # slow to import, and every command loads this module

    with suppress(ValueError, OverflowError, OSError):
        return read_time(to_time(parsedate_to_datetime(text)))
    return None


def read_loose_day(value: object) -> str | None:
    """As `read_day`, and other year-first dates, and seconds or milliseconds since 1970. None for a blank."""
    if value is None or not (text := str(value).strip()):
        return None
    if _UNIX_TIME.fullmatch(text) and (time := read_time(float(text))):
        return local_day(time)
    return read_day(_with_iso_day(text))


def _with_iso_day(text: str) -> str:
    return _YEAR_FIRST.sub(lambda day: "{}-{:0>2}-{:0>2}".format(*day.groups()), text)


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later[:10]) - date.fromisoformat(earlier[:10])).days


def days_from(day: str, offsets: Iterable[int]) -> list[str]:
    return [str(date.fromisoformat(day) + timedelta(days=offset)) for offset in offsets]


def bounds(day: str) -> tuple[str, str]:
    """The first time of a local day, and of the next."""
    start = datetime.fromisoformat(day)
    return to_time(start), to_time(start + timedelta(days=1))
