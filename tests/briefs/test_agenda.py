import json

import pytest

from bot.importers.ingest import Tally, ingest
from bot.importers.recognise import open_sources
from memory.briefs.agenda import opens_an_item
from memory.facts.requests import Actor, ActorKind, CreateFact
from memory.facts.vocabulary import Kind, Quote

PRESENTATION = [
    "The next thing is the failover drill, which took {} minutes longer than the runbook allows.",
    "Replication lag reached {} seconds while the replica was catching up after the restart.",
]
HIRING = ["Candidate number {} had a strong portfolio and wants to start after the summer holidays."] * 2


def talk(lines):
    said = [("Bo", line.format(number)) for number in range(5) for line in lines]
    return [*said[:5], ("Ana", "Go on."), *said[5:]]


@pytest.fixture
def topics(cli, tmp_path):
    def of(turns):
        rows = [
            {"id": str(n), "channel": "sync", "meeting": "Sync", "author": author, "text": text}
            | {"time": f"2024-03-05T10:{n:02}:00Z"}
            for n, (author, text) in enumerate(turns)
        ]
        (tmp_path / "sync.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli("import", tmp_path / "sync.jsonl")
        return json.loads(cli("recap", "Sync", "--json").stdout)["topics"]

    return of


def test_the_chair_names_the_topics_and_a_presenter_does_not(topics):
    found = topics(
        [
            ("Ana", "Okay, so the first item on the agenda is, the Postgres upgrade, and Bo has slides."),
            *talk(PRESENTATION),
            ("Cy", "Thanks."),
            ("Ana", "Anything else before we move on to the next topic?"),
            ("Cy", "No."),
            ("Ana", "Then let's move on to the designer vacancy."),
            *talk(HIRING),
        ]
    )
    assert [topic["label"].partition(":")[0] for topic in found] == ["Postgres upgrade", "designer vacancy"]
    assert found[1]["opening"]["text"] == "Then let's move on to the designer vacancy."
    assert "Candidate" in found[1]["gist"]["text"]


@pytest.mark.parametrize(
    ("sentence", "opens"),
    [
        ("Next up, billing.", True),
        ("Mei wanted to bring up the audit.", True),
        ("下一个议题是预算。", True),
        ("I think that was the last item on the agenda.", False),
        ("We should move to Postgres next quarter.", False),
    ],
)
def test_only_an_announcement_opens_an_item(sentence, opens):
    assert opens_an_item(sentence) == opens


def test_what_nobody_put_as_a_ruling_is_listed_apart(team, cli, tmp_path):
    said = ["Then let's ship the exporter on Monday.", "The cache holds the last two hundred results."]
    cues = [f"00:0{n}:00.000 --> 00:0{n}:09.000\n{'AB'[n]}: {text}" for n, text in enumerate(said)]
    (tmp_path / "2024-03-06 sync.vtt").write_text("WEBVTT\n\n" + "\n\n".join(cues))
    for source in open_sources(tmp_path / "2024-03-06 sync.vtt", timezone=team.memory.settings.timezone):
        ingest(team.memory.store, source, Tally())
    requests = [CreateFact(text, Kind.DECISION, (Quote(n, text),)) for n, text in enumerate(said, 1)]
    team.apply(*requests, actor=Actor(ActorKind.MODEL, name="local-test"))
    clear, doubtful = cli("recap", "sync").stdout.split("Less clear")
    assert ("F1" in clear, "F2" in clear, "F2" in doubtful) == (True, False, True)
