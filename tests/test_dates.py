from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.dates import find_due

TUESDAY = datetime(2024, 3, 5, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("I'll send the audit pack by Friday", "2024-03-08"),
        ("by tuesday", "2024-03-12"),
        ("next weds at the latest", "2024-03-13"),
        ("friday next week", "2024-03-15"),
        ("tomorrow", "2024-03-06"),
        ("EOD", "2024-03-05"),
        ("by the 13th", "2024-03-13"),
        ("by the 2nd", "2024-04-02"),
        ("by April 30", "2024-04-30"),
        ("29th of may", "2024-05-29"),
        ("by jan 2", "2025-01-02"),
        ("due 2024-06-01", "2024-06-01"),
        ("end of the month", "2024-03-31"),
        ("end of april", "2024-04-30"),
        ("end of next week", "2024-03-15"),
        ("in two weeks", "2024-03-19"),
        ("for the march 20 launch I'll have the copy by monday", "2024-03-11"),
        ("这周五之前搞完", "2024-03-08"),
        ("下周三交上去", "2024-03-13"),
        ("后天给你", "2024-03-07"),
        ("3月31号前提测", "2024-03-31"),
        ("四月十五日", "2024-04-15"),
        ("20号前拍好", "2024-03-20"),
        ("月底前写完", "2024-03-31"),
        ("三天内", "2024-03-08"),
    ],
)
def test_a_due_date_is_resolved_from_when_it_was_said(text, due):
    assert find_due(text, TUESDAY) == date.fromisoformat(due)


@pytest.mark.parametrize(
    "text", ["I may do it", "I sat on it", "it broke last friday", "february 31", "上周五坏的", "3号楼的门禁"]
)
def test_other_words_are_no_due_date(text):
    assert find_due(text, TUESDAY) is None


@given(
    st.lists(st.sampled_from([*"019十二两月日号周下天底 ", "may", "by ", "th", "next ", "fri", "end of "]))
)
def test_any_jumble_gives_a_nearby_date_or_none(pieces):
    due = find_due("".join(pieces), TUESDAY)
    assert due is None or 2023 <= due.year <= 2035
