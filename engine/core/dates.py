"""Dates as numbers: days since 1970-01-01, as in R. A fraction is the time of day."""

from datetime import datetime, timedelta

EPOCH = datetime(1970, 1, 1)
SECONDS_IN_A_DAY = 86_400
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # of the years 1 and 9999


def days_of(moment: datetime) -> float:
    """The number of a date and time, as its clock shows it."""
    return (moment.replace(tzinfo=None) - EPOCH) / timedelta(days=1)


def date_text(days: float) -> str:
    """As 2024-02-01, or with a time as 2024-02-01 09:30:00. Milliseconds show if there are any."""
    if not FIRST_DAY <= days < LAST_DAY + 1 - 1e-6:
        return f"{days:g}"
    moment = EPOCH + timedelta(milliseconds=round(days * SECONDS_IN_A_DAY * 1000))
    text = moment.isoformat(" ", "milliseconds" if moment.microsecond else "seconds")
    return text.removesuffix(" 00:00:00")
