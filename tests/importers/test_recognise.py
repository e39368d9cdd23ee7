import tracemalloc

import pytest

from bot.importers import limits
from bot.importers.recognise import open_sources
from memory.errors import BadInputError
from tests.importers.files import (
    UTC_ZONE,
    ZOOM_VTT,
    as_bytes,
    discord_export,
    discord_message,
    json_line,
    read,
    slack_export,
    slack_message,
    word_document,
    word_xml,
    write,
    write_folder,
    zipped,
)

PROSE = "Read me\n\nThis folder holds our exports.\nNote: they are large.\nAsk Ana for more.\n"
REFUSED = {
    "empty.jsonl": (b"", "is empty"),
    "list.jsonl": ([{"id": "1", "text": "hi"}], "line 1: not valid JSON"),
    "readme.txt": (PROSE, "not a Slack export"),
    "letter.docx": (word_document(word_xml(PROSE)), "not a Slack export"),
    "settings.yaml": ("name: a\nport: 1\nname: b\n", "not a Slack export"),
    "photo.png": (b"\x89PNG\r\n\x1a\n\0\0\xff", "not a Slack export"),
    "cut.zip": (zipped(slack_export())[:200], "damaged or cut short"),
    "nested.zip": (zipped({"export.zip": zipped(slack_export())}), "a zip inside a zip"),
    "deep.zip": (zipped({"a/" * 40 + "b": ""}), "more than 32 deep"),
    "2024-03-05.json": ([slack_message(0, "hi")], "only part of a Slack export"),
    "silent.vtt": ("WEBVTT\n\n", "no speech"),
    "wide.vtt": (ZOOM_VTT.encode("utf-16"), "not UTF-8"),
    "latin.vtt": (ZOOM_VTT.replace("Ana", "Inés").encode("latin-1"), "not UTF-8"),
    "broken.docx": (word_document("<w:document"), "damaged Word document"),
    "entities.docx": (word_document('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "damaged Word document"),
    "tower.docx": (word_document("<a>" * 1000), "more than 256 deep"),
    "digits.json": ('{"guild": {"id": ' + "9" * 10_000 + "}}", "not valid JSON"),
    "tower.json": ('{"guild": {"id": ' + "[" * 100_000, "more than 64 deep"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_is_one_line_that_names_the_file_and_the_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(BadInputError) as refusal:
        read(write(tmp_path / name, content))
    (line,) = str(refusal.value).splitlines()
    assert name in line
    assert cause in line


def test_a_missing_path_and_an_empty_folder(tmp_path):
    with pytest.raises(BadInputError, match="nowhere: no such file"):
        read(tmp_path / "nowhere")
    with pytest.raises(BadInputError, match="is empty"):
        read(tmp_path)


def test_a_folder_may_hold_anything_under_any_name(tmp_path):
    files = {
        "a.dat": zipped(slack_export()),
        "channels.json": discord_export(),
        "c/lines.txt": json_line(),
        "d.json": ZOOM_VTT,
        "README.txt": PROSE,
        "summary.json": {"meeting": "Launch"},
        "cut.zip": zipped(slack_export())[:200],
    }
    reading = read(write_folder(tmp_path, files))
    assert sorted(workspace.platform for workspace in reading.workspaces) == [
        "discord",
        "files",
        "files",
        "slack",
    ]
    assert reading.skipped("unrelated files") == 2
    assert reading.problems == [f"{tmp_path / 'cut.zip'}: damaged or cut short"]


@pytest.mark.parametrize("content", [discord_export(), json_line(1) + json_line(2)], ids=["discord", "lines"])
def test_windows_line_ends_a_byte_order_mark_and_blank_lines(tmp_path, content):
    resaved = b"\xef\xbb\xbf\r\n" + as_bytes(content).replace(b"\n", b"\r\n\r\n")
    assert read(write(tmp_path / "A.JSON", resaved)) == read(write(tmp_path / "clean", content))


def test_a_zip_that_swells_is_refused_unread(tmp_path):
    packed = zipped(slack_export() | {"général/2024-03-06.json": b" " * (limits.SMALL_UNPACKED_BYTES + 1)})
    with pytest.raises(BadInputError, match="unpacks to 50 MB; the limit"):
        read(write(tmp_path / "export.zip", packed))


@pytest.mark.parametrize(
    ("content", "limit"),
    [(ZOOM_VTT, limits.MAX_TRANSCRIPT_BYTES), (json_line(), limits.MAX_FILE_BYTES)],
    ids=["transcript", "lines"],
)
def test_a_file_that_is_too_large_is_refused_unread(tmp_path, content, limit):
    path = write(tmp_path / "large", content)
    with path.open("r+b") as stream:
        stream.truncate(limit + 1)
    with pytest.raises(BadInputError, match=f"larger than {limits.spell_size(limit)}"):
        read(path)


def test_an_endless_record_ends_its_file(tmp_path):
    messages = discord_message(1, "kept"), discord_message(2, "a" * 2 * limits.MAX_RECORD_BYTES)
    reading = read(write(tmp_path / "a.json", discord_export(*messages)))
    assert reading.said == [("7", "kept")]
    assert "record larger than 8 MB" in reading.problems[0]


@pytest.mark.parametrize("name", ["slack", "discord"])
def test_an_export_is_never_held_whole(tmp_path, name):
    text, numbers = "word " * 2000, range(1000)
    if name == "slack":
        write_folder(tmp_path, slack_export(*(slack_message(number, text) for number in numbers)))
    else:
        write(tmp_path / "a.json", discord_export(*(discord_message(number, text) for number in numbers)))
    tracemalloc.start()
    try:
        count = sum(1 for source in open_sources(tmp_path, timezone=UTC_ZONE) for _ in source.items)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count > len(numbers)
    assert peak < len(text) * len(numbers) / 5
