"""The command line, from a file to an answer, with the real models."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import update

from memory.facts.tables import facts

CHAT = [
    ("2024-03-05T09:00:00Z", "ana", "how long do we keep the audit logs?"),
    ("2024-03-05T09:01:00Z", "bo", "we keep audit logs for 30 days, then they are deleted"),
    ("2024-03-05T09:02:00Z", "ana", "ok"),
    ("2024-03-07T12:00:00Z", "cy", "anyone seen my green umbrella?"),
]
QUESTION = "how long are audit logs kept?"


@pytest.fixture
def chat(cli):
    lines = [
        {"id": f"m{n}", "channel": "ops", "author": a, "time": t, "text": s}
        for n, (t, a, s) in enumerate(CHAT)
    ]
    path = Path("chat.jsonl")
    path.write_text("\n".join(map(json.dumps, lines)))
    assert "4 new" in cli("import", path).stdout
    return path


def data(cli, *arguments):
    return json.loads(cli(*arguments, "--json").stdout)


def test_an_answer_carries_its_proof(both_databases, cli, chat):
    reply = data(cli, "ask", QUESTION)
    assert reply["found"]
    assert "30 days" in reply["answer"]
    assert reply["facts"][0]["evidence"][0] == {
        "source_id": "m1",
        "channel": "ops",
        "author": "bo",
        "time": "2024-03-05T09:01:00+00:00",
        "text": CHAT[1][2],
        "url": None,
    }
    assert data(cli, "status").items() >= {"messages": 4, "facts": 1, "pending": 0, "failed": 0}.items()
    assert cli("verify").exit_code == 0


def test_a_message_that_gave_no_fact_is_still_found(cli, chat):
    assert data(cli, "ask", "green umbrella")["messages"][0]["source_id"] == "m3"


def test_an_invalidated_fact_leaves_the_answers_stays_in_why_and_survives_a_reimport(cli, chat):
    assert cli("invalidate", "F1", "--reason", "never agreed").exit_code == 0
    assert "4 already known" in cli("import", chat).stdout
    assert "30 days" not in cli("ask", QUESTION, "--json").stdout
    assert data(cli, "facts") == []
    assert "never agreed" in cli("why", "F1").stdout
    cli("restore", "F1")
    assert "30 days" in cli("ask", QUESTION).stdout


def test_forgetting_outlasts_a_reimport(cli, chat):
    assert "Erased 1 message" in cli("forget", "m1").stdout
    assert "1 kept out" in cli("import", chat).stdout
    assert "30 days" not in cli("ask", QUESTION, "--json").stdout + cli("facts", "--all").stdout


def test_a_file_is_read_by_nobody_until_it_has_an_audience(cli, chat):
    assert data(cli, "ask", QUESTION, "--as", "ana")["messages"] == []
    cli("import", chat, "--audience", "everyone")
    assert data(cli, "ask", QUESTION, "--as", "ana")["found"]


def test_batch_gives_a_line_for_each_line(cli, chat):
    asked = [
        json.dumps({"question": QUESTION}),
        "not json",
        json.dumps({"question": QUESTION, "channel": "nope"}),
    ]
    replies = cli("ask", "--batch", stdin="\n".join(asked)).stdout.splitlines()
    assert [json.loads(reply)["found"] for reply in replies] == [True, False, False]


def test_a_remembered_fact_answers_at_once(cli):
    cli("remember", "The office door code changes every quarter.")
    assert "every quarter" in data(cli, "ask", "how often does the door code change?")["answer"]


def test_a_bad_line_is_named_and_the_rest_is_kept(cli, chat):
    good = json.dumps(
        {"id": "m9", "channel": "ops", "author": "cy", "time": "2024-04-01T09:00Z", "text": "found it"}
    )
    Path("more.jsonl").write_text(good + "\n{oops\n")
    result = cli("import", "more.jsonl")
    assert result.exit_code == 1
    assert "more.jsonl" in result.stderr
    assert "line 2" in result.stderr
    assert data(cli, "status")["messages"] == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "missing.zip"], "missing.zip"),
        (["why", "F99"], "There is no fact F99"),
        (["why", "banana"], "Ids look like F12"),
        (["ask", "anything", "--as", "nobody"], "Nobody is called"),
        (["ask", "x" * 5000], "at most"),
        (["forget", "m99"], "Nothing was erased"),
    ],
)
def test_a_refusal_is_one_plain_line(cli, arguments, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


def test_a_bad_setting_is_named(cli):
    Path(".env").write_bytes("\ufeffTEAMLORE_QUIET_SECONDS=soon\r\n\r\n".encode())
    assert "TEAMLORE_QUIET_SECONDS" in cli("status").stderr


def test_verify_fails_when_a_fact_was_changed_behind_the_log(cli, team):
    team.state("we ship on tuesdays")
    strength = team.fact(1).strength
    for value, exit_code in ((0.01, 1), (strength, 0)):
        with team.memory.store.write() as connection:
            connection.execute(update(facts).values(strength=value))
        assert cli("verify").exit_code == exit_code


def test_help_imports_nothing_heavy():
    script = (
        "import sys, bot.terminal.main as m; m.teamlore(['-h'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"sqlalchemy", "numpy", "pydantic", "rich"} & set(loaded.split())


def test_the_demo_shows_what_it_says_and_leaves_the_real_home_alone(cli, home):
    shown = cli("demo").stdout
    assert "no fact rests on it" in shown
    assert shown.index("90 days", shown.index("how long do we keep photos?")) < shown.index("It replaced")
    assert "92k" not in shown.partition("salary cap?")[2].partition("──")[0]
    assert not home.exists()
