"""What `import` says that it did."""

import json
import re
import shlex
from pathlib import Path

from memory.diary.masking import MAX_MESSAGE_CHARS
from tests.llm.scripts import Reader, keep_local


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


def test_importing_again_with_a_date_moves_a_meeting_and_its_deadlines(model, cli):
    reader = model.default = Reader()
    promise = "I will send the budget by tomorrow"
    reader.finds(promise, kind="commitment", owner="Ana", due="tomorrow")
    path = meeting("tmp/transcript.vtt", promise)
    assert "Assumed" in cli("import", path).stdout

    assert 'It is now "Meeting of 2024-03-05"' in cli("import", path, "--date", "2024-03-05").stdout
    (fact,) = json.loads(cli("facts", "--json").stdout)
    assert (fact["evidence"][0]["time"][:10], fact["due"]) == ("2024-03-05", "2024-03-06")
    assert promise in cli("recap", "Meeting of 2024-03-05").stdout

    for same in ([], ["--date", "2024-03-05"]):
        assert "Changed" not in cli("import", path, *same).stdout
    assert "Changed" in cli("import", path, "--title", "Budget call").stdout
    assert fact["id"] in cli("recap", "Budget call").stdout
    assert cli("verify").exit_code == 0


def test_one_date_does_not_move_a_folder_of_meetings(cli):
    for number, words in enumerate(["hi", "hello"], 1):
        meeting(f"calls/2024-03-0{number} call.vtt", words)
    cli("import", "calls")
    assert "Changed" not in cli("import", "calls", "--date", "2025-01-01").stdout
    assert "2025" not in cli("export").stdout


def test_forgetting_a_person_says_how_to_forget_their_namesakes(cli, team):
    team.say("ana", "good morning")
    speakers = ("Ana Ruiz", "Ana Ruiz (she/her)", "Anatole")
    cues = (f"00:00:0{n}.000 --> 00:00:09.000\n<v {name}>hello\n" for n, name in enumerate(speakers))
    Path("call.vtt").write_text("\n".join(["WEBVTT\n", *cues]))
    cli("import", "call.vtt")

    advice = re.findall("teamlore (forget .*)", cli("forget", "--person", "Ana Ruiz").stdout)
    assert advice == ["forget --person ana", "forget --person 'Ana Ruiz (she/her)'"]
    assert advice[1] in cli(*shlex.split(advice[0])).stdout
    assert "Not erased" not in cli(*shlex.split(advice[1])).stdout
    assert [json.loads(line)["author"] for line in cli("export").stdout.splitlines()] == ["Anatole"]


def test_an_empty_store_says_that_it_is_empty(cli):
    assert all("Nothing is recorded yet" in cli(*words).stderr for words in (["ask", "why?"], ["recap"]))
    cli("import", meeting("standup.vtt"))
    assert cli("ask", "why?").stderr == ""


def test_a_transcript_imported_for_a_local_only_channel_reaches_no_hosted_model(model, team, cli):
    model.default = Reader()
    keep_local(team, "leads")
    cli("import", meeting("a.vtt", "we are closing the Lisbon office"), "--audience", "leads")
    cli("import", meeting("b.vtt", "we are opening a Porto office"), "--audience", "general")
    assert ("Lisbon" in model.seen, "Porto" in model.seen) == (False, True)
