import json
from datetime import timedelta

import pytest
from sqlalchemy import select

from bot.commands.entities import about
from bot.commands.meetings import meeting
from bot.commands.recap import more, recap
from memory.consolidation.loading import load_windows
from memory.db.columns import now
from memory.diary.erasure import forget_person
from memory.diary.tables import meetings, windows
from memory.errors import BadInputError, NotFoundError
from memory.facts.requests import CreateFact
from memory.facts.vocabulary import Kind, Quote

SUBJECTS = {
    "orders table": "The orders table is slow again, and I say we should shard the orders table in week {}.",
    "hiring budget": "The hiring budget covers one designer, and the hiring budget gets review {} in spring.",
}


@pytest.fixture
def review(team, cli, tmp_path):
    """A transcript for #leads, which Bo missed."""
    lines = [line.format(number) for line in SUBJECTS.values() for number in range(30)]
    lines += ["Should the archive bucket move to Frankfurt storage?", "No idea, let's take it offline."]
    cues = [
        f"00:{number // 2:02}:{number % 2 * 30:02}.000 --> 00:{number // 2:02}:{number % 2 * 30 + 9:02}.000\n"
        f"{['Ana Ruiz', 'Cy Okafor (they/them)'][number % 2]}: {line}"
        for number, line in enumerate(lines)
    ]
    path = tmp_path / "2024-03-06_q1-sync.vtt"
    path.write_text("WEBVTT\n\n" + "\n\n".join(cues))
    assert cli("import", path, "--audience", "leads").exit_code == 0
    return path


def is_speech(team):
    with team.memory.store.read() as connection:
        ids = connection.scalars(select(windows.c.id)).all()
        return {window.is_meeting for window in load_windows(connection, team.memory.settings, ids)}


def test_a_recording_is_recapped_by_its_stretches(team, review, cli):
    data = json.loads(cli("recap", "sync", "--json").stdout)
    assert [subject in topic["label"] for subject, topic in zip(SUBJECTS, data["topics"], strict=True)] == [
        True
    ] * 2
    assert data["topics"][1]["opening"]["offset_seconds"] == 15 * 60
    assert data["messages"] == recap(team.caller("bo"), "#leads march 2024").data["messages"]
    assert is_speech(team) == {True}

    card = about(team.caller("bo"), "q1-sync").data["fields"]
    assert card == {"date": "2024-03-06", "speakers": "Ana Ruiz, Cy Okafor (they/them)", "audience": "#leads"}
    for ask in (recap, about):
        with pytest.raises(NotFoundError) as refusal:
            ask(team.caller("cy"), "sync")
        assert "q1" not in str(refusal.value)


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        ("Design review", "Design review"),
        ("design", "Design review II"),
        ("REVIEW ii", "Design review II"),
        ("udge", "Budget"),
        ("es2002a", "Design review"),
        ("ami-es2002b", "Design review II"),
        ("design 5 march 2024", "Design review"),
        ("last meeting", "Budget"),
    ],
)
def test_a_meeting_is_found_by_part_of_its_title_or_channel(cli, tmp_path, asked, title):
    held = [("ami-ES2002a", "Design review"), ("ami-ES2002b", "Design review II"), ("money", "Budget")]
    lines = [
        {
            "id": "1",
            "channel": channel,
            "author": "A",
            "time": f"2024-03-0{day}T10:00:00Z",
            "text": "hi",
            "meeting": name,
        }
        for day, (channel, name) in enumerate(held, 5)
    ]
    (tmp_path / "held.jsonl").write_text("\n".join(map(json.dumps, lines)))
    cli("import", tmp_path / "held.jsonl")
    assert json.loads(cli("recap", asked, "--json").stdout)["title"].startswith(f"{title},")


def test_a_speaker_is_matched_to_their_account_by_name(team, cli, tmp_path):
    (tmp_path / "2024-03-06 sync.txt").write_text(
        "Cy Okafor (they/them): The keys.\nAna Ruiz: Right.\nAna Ruiz: Bye."
    )
    cli("import", tmp_path / "2024-03-06 sync.txt", "--audience", "everyone")
    said = team.scalar(select(meetings.c.id))
    with team.memory.store.read() as connection:
        first = connection.exec_driver_sql(
            f"SELECT id, author_id FROM messages WHERE meeting_id = {said}"
        ).first()
    team.apply(
        CreateFact("Rotate the keys.", Kind.COMMITMENT, (Quote(first.id, "keys"),), owner_id=first.author_id)
    )

    assert [one["why"] for one in recap(team.caller("cy"), "sync").data["for_you"]] == ["assigned"]
    assert recap(team.caller("bo"), "sync").data["for_you"] == []


def test_a_meeting_held_in_chat_holds_what_was_said_meanwhile(both_databases, team):
    bo = team.caller("bo")
    team.say("ana", "before it", said_at=now())
    meeting(bo, "start", "Standup")
    with pytest.raises(BadInputError, match="still going on"):
        meeting(bo, "start")
    team.say("ana", "which region hosts the backups?", said_at=now())
    team.say("ana", "somewhere else", "support", said_at=now())
    during = now()
    (button,) = meeting(bo, "end").blocks[0].buttons
    team.say("ana", "after it", said_at=now())
    team.say("cy", "delivered late", said_at=during)

    assert more(bo, *button.argument.split()).data["messages"] == 2
    assert about(bo, "standup").data["fields"]["audience"] == "#general"
    assert is_speech(team) == {False}
    with pytest.raises(BadInputError, match="No meeting"):
        meeting(bo, "end")
    assert meeting(bo, "start", "Standup").text.startswith(f"Standup {now():%F}")


def test_a_meeting_that_nobody_ends_runs_out_and_its_title_goes_with_its_author(team):
    meeting(team.caller("bo"), "start", "Layoff planning")
    team.say("ana", "inside", said_at=now() + timedelta(hours=3))
    team.say("ana", "outside", said_at=now() + timedelta(hours=5))
    assert recap(team.caller("cy"), "layoff").data["messages"] == 1
    person_id = team.viewer("bo").person_id
    with team.memory.store.write() as connection:
        forget_person(connection, person_id)
    assert team.scalar(select(meetings.c.title)) == "Untitled meeting 1"
