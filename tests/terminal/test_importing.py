"""What `import` says that it did."""

import json
from pathlib import Path

from memory.diary.masking import MAX_MESSAGE_CHARS


def meeting(path, words="good morning"):
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"WEBVTT\n\n00:00:01.000 --> 00:00:03.000\n<v Ana>{words}\n")
    return path


def test_an_assumption_is_told_once_and_only_when_it_counts(cli):
    path = meeting("standup.vtt")
    assert cli("import", path, path).stdout.count("Assumed") == 1
    assert "Assumed" not in cli("import", path).stdout


def test_many_meetings_are_summed_up_and_one_skipped_file_is_singular(cli):
    for number, words in enumerate(["hi", "hello", "hey", "thanks", "bye"], 1):
        meeting(f"calls/2024-03-0{number} call.vtt", words)
    Path("calls/logo.png").write_bytes(b"\x89PNG")
    shown = cli("import", "calls").stdout
    assert "and 2 more)" in " ".join(shown.split())
    assert "1 unrelated file\n" in shown


def test_a_message_that_was_cut_is_reported(cli):
    line = {"id": "1", "channel": "ops", "author": "bo", "time": "2024-03-05T09:00:00Z"}
    Path("chat.jsonl").write_text(json.dumps(line | {"text": "ha " * MAX_MESSAGE_CHARS}))
    assert "1 message after the first 100,000 characters" in cli("import", "chat.jsonl").stdout
