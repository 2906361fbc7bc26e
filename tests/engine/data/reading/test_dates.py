from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.core.dates import date_text, days_of
from learnscope.engine.data.tables.dates import date_in

SPELLINGS = {
    "2024-02-13": [
        *("2024-02-13", "2024/2/13", "2024.02.13", "2024. 2. 13.", "13/02/2024", "2/13/2024"),
        *("13.2.2024", "13-02-2024", "13 Feb 2024", "13-Feb-24", "13FEB2024", "Feb. 13, 2024"),
        *("Tuesday, February 13th, 2024", "2024년 2월 13일", "2024년 2월 13일 화요일"),
        *("2024-02-13 (화)", "2/13/24", "2/13/2024 12:00 AM", "2024-02-12 24:00"),
    ],
    "2024-02-01": ["2024-02", "02/2024", "Feb 2024", "2024년 2월", "2024M02", "2024. 2."],
    "2024-02-13 15:04:00": [
        *("2024-02-13T15:04", "2024-02-13T15:04:00Z", "2024-02-13 15:04:00.000+09:00"),
        *("2/13/2024 3:04 PM", "2024. 2. 13. 오후 3:04:00", "2024년 2월 13일 15시 4분"),
        *("Tue, 13 Feb 2024 15:04:00 GMT", "20240213T150400Z", "13feb2024 15:04:00 KST"),
    ],
    "1850-03-01 12:00:00": ["1850-03-01 12 pm"],
}


@pytest.mark.parametrize(
    ("text", "iso"), [(text, iso) for iso, texts in SPELLINGS.items() for text in texts]
)
def test_typed_dates(text, iso):
    assert date_in(text) == days_of(datetime.fromisoformat(iso))


@pytest.mark.parametrize(
    "text",
    [
        *("", "01/02/2024", "13/02/24", "1.2.3", "1.1.10", "3-1", "1/2", "20240201", "2024"),
        *("2024.02", "2023-02-29", "2024-02-01 25:00", "2011-12", "May", "Jan 05", "08:30"),
    ],
)
def test_what_is_not_one_date(text):
    assert date_in(text) is None


@settings(derandomize=True, deadline=None)
@given(st.datetimes(max_value=datetime(9999, 12, 30)))
def test_a_date_reads_back_as_it_shows(moment):
    days = days_of(moment.replace(microsecond=0))
    assert date_in(date_text(days)) == days
