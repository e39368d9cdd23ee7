import json
from html import escape

from markdown_it import MarkdownIt

from tests.support.team import Team

AWKWARD = "Use <img src=x> and ![a](b) **now** `x` ~~y~~ &amp; C:\\temp\n# 标题\n- item\u2028end"


def test_json_lines_import_again_and_export_the_same(team, cli, tmp_path, monkeypatch):
    parent = team.say("bo", AWKWARD, url="https://example.slack.com/archives/C1/p1?thread_ts=1.0&cid=C1")
    team.say("cy", "A reply", thread=parent.source_id)
    team.say("ci", "We must upgrade")
    Team(team.memory, "T2").say("bo", "Another workspace's #general")
    assert cli("export", "diary.jsonl").exit_code == 0
    exported = (tmp_path / "diary.jsonl").read_text()
    lines = [json.loads(line) for line in exported.rstrip().split("\n")]
    assert [line["channel"] for line in lines] == ["general"] * 3 + ["general (2)"]
    assert lines[2]["automatic"] is True

    monkeypatch.setenv("TEAMLORE_HOME", str(tmp_path / "elsewhere"))
    assert cli("import", "diary.jsonl").exit_code == 0
    assert cli("export").stdout == exported
    assert "already exists" in cli("export", "diary.jsonl").stderr


def test_an_export_holds_only_what_its_viewer_may_read(team, cli):
    team.state("Bonuses are cancelled", channel="leads", replaces=team.state("Bonuses are paid in May"))
    for form in ("jsonl", "markdown"):
        seen = cli("export", "--format", form, "--as", "cy").stdout
        assert "paid in May" in seen
        assert not any(hidden in seen for hidden in ("cancelled", "leads", "F2"))


def test_the_decision_log_shows_history_and_keeps_text_as_text(team, cli, tmp_path):
    team.state("Retention is 90 days", replaces=team.state("Retention is 30 days"))
    team.state(AWKWARD)
    cli("invalidate", f"F{team.state('The moon is cheese')}", "--reason", "a joke")
    cli("export", "log.MD")
    page = MarkdownIt().enable("strikethrough").render((tmp_path / "log.MD").read_text())
    assert "<h2>March 2024</h2>\n<h3>F1: <s>Retention is 30 days</s></h3>" in page
    assert "replaces F1" in page
    assert f"<h3>F3: {escape(' '.join(AWKWARD.split()))}</h3>" in page
    assert "cheese" not in page
