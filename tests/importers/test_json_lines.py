from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from memory.diary.events import FILES_WORKSPACE, ChannelInfo, PersonInfo, Posted, Visibility
from tests.importers.files import json_line, read, write

MOMENT = datetime(2024, 3, 5, 14, 30, tzinfo=UTC)


@pytest.fixture
def lines(tmp_path):
    return lambda content, **options: read(write(tmp_path / "chat.jsonl", content), **options)


def test_a_line_is_a_message_in_an_operators_channel(lines):
    reading = lines(json_line(id=7, thread=3, meeting="Standup", text="one\u2028two"))
    assert reading.workspaces == [FILES_WORKSPACE]
    assert reading.items == [
        ChannelInfo("ops", "ops", Visibility.OPERATOR),
        PersonInfo("Ana", "Ana", "Ana"),
        Posted("ops", "7", "Ana", MOMENT, "one\u2028two", thread="3", meeting="Standup"),
    ]


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        (b"{oops\n", "not valid JSON"),
        (b"[1]\n", "not a JSON object"),
        (b'"caf\xe9"\n', "not UTF-8"),
        (b"[" * 100_000 + b"\n", "too many levels"),
        (b" " * 1_000_001 + b"1\n", "longer than 1,000,000 characters"),
        (json_line(2, author=None).encode(), '"author" is missing'),
        (json_line(2, text=["a"]).encode(), '"text" is not valid'),
        (json_line(2, time="05/03/2024 14:30").encode(), "more than one date"),
        (json_line(2, time="14:30").encode(), "more than one date"),
        (json_line(2, time="2024-03-05 14:30 CST").encode(), "cannot read"),
        (json_line(2, time="0001-01-01T00:00:00+05:00").encode(), "between the years"),
        (json_line(1, text="Other words").encode(), 'the same "id"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_the_others_are_kept(lines, bad, problem):
    reading = lines(json_line(1).encode() + b"\n" + bad + json_line(3).encode())
    assert [post.source_id for post in reading.posts] == ["m1", "m3"]
    (reported,) = reading.problems
    assert "chat.jsonl, line 3: " in reported
    assert problem in reported


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-05 15:30:00+01:00",
        "20240305T143000Z",
        "2024/03/05 14:30 UTC",
        "5 March 2024 4:30 pm GMT+2",
        "Tue, 05 Mar 2024 09:30:00 -0500",
        1709649000,
        1709649000000,
        "1709649000.000",
    ],
)
def test_other_spellings_of_a_time(lines, spelling):
    reading = lines(json_line(time=spelling))
    assert (reading.posts[0].said_at, reading.notes) == (MOMENT, [])


def test_stray_characters_do_not_cost_the_message(lines):
    reading = lines(json_line(author=" Ana\0", text="cut HALF").replace("HALF", "\\ud83d"))
    assert reading.said == [("Ana", "cut \ud83d")]


def test_a_time_without_a_zone_is_local_and_that_is_said_once(lines):
    content = json_line(1, time="2024-03-05T23:30") + json_line(2, time="2024-03-05T23:31")
    reading = lines(content, timezone=ZoneInfo("Asia/Tokyo"))
    assert reading.posts[0].said_at == MOMENT
    (note,) = reading.notes
    assert "Asia/Tokyo" in note
