"""Whatever a file holds, the result is sound events or a named refusal, and never a crash."""

import copy
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.markup import Names, plain_text
from memory.errors import BadInputError
from tests.importers import files
from tests.importers.files import as_bytes, read, write, zipped
from tests.importers.test_meetings import LAYOUTS

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
SEEDS = LAYOUTS | {
    "chat.txt": files.ZOOM_CHAT,
    "lines.jsonl": files.json_line(1) + files.json_line(2, time="5 March 2024 4:30 pm +02:00"),
    "discord.json": files.discord_export(),
    "slack.zip": zipped(files.slack_export()),
}
SYNTAX = [
    "\n",
    "\n\n",
    "\r",
    "\t",
    ":",
    ": ",
    " --> ",
    "<v ",
    "<v  >",
    ">",
    "99",
    "9" * 30,
    "1e9999",
    "\0",
    '"',
]
SYNTAX += [
    "\\",
    "\\ud83d",
    "\\udc00",
    "[",
    "{",
    "(",
    "GMT+99",
    "0:00",
    "NOTE",
    "Transcript",
    "&#0;",
    "&#32;",
    "٣",
]
splices = st.lists(
    st.tuples(
        st.integers(0, 2000),
        st.integers(0, 12),
        st.binary(max_size=4) | (st.sampled_from(SYNTAX) | st.text(max_size=4)).map(str.encode),
    ),
    min_size=1,
    max_size=4,
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(SYNTAX),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "ts", "text"]), inner),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def assert_sound(path):
    try:
        reading = read(path)
    except BadInputError as refusal:
        assert path.name in str(refusal)
        return
    finally:
        path.unlink()
    for post in reading.posts:
        assert post.channel in reading.channels
        assert post.author.strip() and post.author in reading.people
        assert "\0" not in post.channel + post.author + post.source_id
        assert post.said_at.tzinfo and post.said_at.astimezone(UTC).year >= 1900
        assert post.offset_seconds is None or post.offset_seconds >= 0


def slots(value):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield value, key
        yield from slots(child)


@pytest.mark.parametrize("name", SEEDS)
@seeded
@given(edits=splices)
def test_damaged_bytes(folder, name, edits):
    data = bytearray(as_bytes(SEEDS[name]))
    for position, length, inserted in edits:
        start = position % (len(data) + 1)
        data[start : start + length] = inserted
    assert_sound(write(folder / name, bytes(data)))


@pytest.mark.parametrize("name", ["slack.zip", "discord.json"])
@settings(seeded, max_examples=150)
@given(data=st.data())
def test_any_value_in_any_field(folder, name, data):
    message = files.slack_message(0, "hi", edited={"ts": "1.0"}, reactions=[{"name": "a", "users": ["UBO"]}])
    content = copy.deepcopy(files.slack_export(message) if name == "slack.zip" else files.discord_export())
    parent, key = data.draw(st.sampled_from(list(slots(content))))
    parent[key] = data.draw(json_values)
    assert_sound(write(folder / name, zipped(content) if name == "slack.zip" else content))


@seeded
@given(st.text())
def test_what_slack_escaped_comes_back_as_typed(typed):
    escaped = typed.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert plain_text(escaped, Names({}, {})) == typed


@seeded
@given(
    st.lists(
        st.tuples(st.sampled_from(["Ana", "Bo"]), st.text("abC .?。", min_size=1, max_size=900)), min_size=1
    )
)
def test_joining_and_cutting_turns_loses_no_word_and_moves_none(folder, cues):
    def letters(said):
        return [(speaker, letter) for speaker, text in said for letter in text if letter != " "]

    cues = [("Ana", "Hello."), *cues]
    blocks = [f"00:{n:02}.000 --> 00:{n:02}.900\n{speaker}: {text}" for n, (speaker, text) in enumerate(cues)]
    said = read(write(folder / "whole.vtt", "\n\n".join(["WEBVTT", *blocks]))).said
    assert letters(said) == letters(cues)
