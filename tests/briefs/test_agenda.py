import json

import pytest

from memory.briefs.agenda import opens_an_item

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
