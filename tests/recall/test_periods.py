from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.periods import find_period

NOW = datetime(2024, 3, 13, 15, tzinfo=ZoneInfo("Asia/Tokyo"))  # a Wednesday


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("what did we decide last week about pricing?", "2024-03-04", "2024-03-11"),
        ("since monday", "2024-03-11", "2024-03-13T15:00"),
        ("last Wednesday", "2024-03-06", "2024-03-07"),
        ("yesterday", "2024-03-12", "2024-03-13"),
        ("this quarter", "2024-01-01", "2024-04-01"),
        ("in the last 3 days", "2024-03-10T15:00", "2024-03-13T15:00"),
        ("12h", "2024-03-13T03:00", "2024-03-13T15:00"),
        ("two weeks ago", "2024-02-26", "2024-03-04"),
        ("what changed in June", "2023-06-01", "2023-07-01"),
        ("on 3 May, 2021", "2021-05-03", "2021-05-04"),
        ("at the end of October 2023", "2023-10-22", "2023-11-01"),
        ("summer 2022", "2022-06-01", "2022-09-01"),
        ("after 2024-03-01", "2024-03-02", "2024-03-13T15:00"),
        ("between 1 March and 5 March", "2024-03-01", "2024-03-06"),
        ("上周定了什么", "2024-03-04", "2024-03-11"),
        ("上周五", "2024-03-08", "2024-03-09"),
        ("3月5日以来", "2024-03-05", "2024-03-13T15:00"),
        ("最近三天", "2024-03-10T15:00", "2024-03-13T15:00"),
    ],
)
def test_periods_resolve_in_the_askers_zone(text, start, end):
    period = find_period(text, NOW)
    expected = [datetime.fromisoformat(bound).replace(tzinfo=NOW.tzinfo) for bound in (start, end)]
    assert [period.start, period.end] == expected


@pytest.mark.parametrize(
    "text", ["may we deploy?", "is the limit 2048?", "31 February", "the march went well"]
)
def test_other_words_are_no_period(text):
    assert find_period(text, NOW) is None


@given(st.lists(st.sampled_from("since last 99 0 week ago may 2024 and in 十十 月 前 上 周 一 of".split())))  # noqa: SIM905
def test_a_period_never_runs_backwards(words):
    period = find_period(" ".join(words), NOW)
    assert period is None or period.start <= period.end
