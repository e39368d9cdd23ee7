import json
import re

import pytest
from sqlalchemy import select

from bot.importers.ingest import Tally, ingest
from bot.importers.recognise import open_sources
from memory.consolidation.loading import load_windows
from memory.diary.tables import messages, windows
from memory.facts.requests import Actor, ActorKind, CreateFact
from memory.facts.vocabulary import Kind, Quote

CALL = """
Ana: Hi everyone, can you hear me okay?
Bo: Yeah, we can hear you fine.
Ana: Okay, so the first item on the agenda is, the Postgres upgrade, and Bo has been on that.
Bo: Yeah, so, the problem is that the old version, like, stops getting security fixes in November.
Bo: The next thing on my slide is the graph, and you can kind of see it there, on the left.
Bo: We ran the failover drill on staging last week, and it took twice what the runbook allows.
Cy: Is that the one from Tuesday, or the other one?
Bo: The Tuesday one, yeah, that one.
Ana: Anything else before we move on to the next topic?
Cy: No, that was it from me.
Ana: Okay, then let's do the production upgrade on the 12th of October. Moving on to the designer vacancy.
Cy: Yeah, so, we interviewed four candidates for the designer role, and two of them were, um, really strong.
Bo: Was that with the take-home, or without?
Cy: With it, yeah, they all did that.
Cy: The concern is that both of them want about ten percent more than the budget we have for the role.
Ana: Okay. Cy, could you ask finance about raising the budget by Friday?
Cy: Yeah, sure, no problem.
Ana: Great, thanks everyone, see you next week.
"""
CHINESE_CALL = """
陈静: 大家能听到我说话吗？那我们就开始吧。
陈静: 今天第一个议题是数据库升级，王磊你先说一下。
王磊: 嗯，就是现在这个老版本十一月以后就没有安全补丁了，所以必须得升级。
王磊: 上周我们在预发环境演练了一次，切换花了四十分钟，比预案多了一倍。
李娜: 那个是周二那一次吗，还是后来的那一次？
王磊: 对对，就是周二那一次，后来那次没跑完。
陈静: 行，那生产环境就定在十月十二号升级。
陈静: 好，那下一个议题是设计师招聘，李娜你讲讲。
李娜: 我们这边一共面了四个候选人，其中有两个还是挺不错的。
王磊: 他们都做了那个笔试题吗，还是只聊了聊？
李娜: 都做了。不过这两个人要的薪资都比我们的预算高百分之十左右。
陈静: 那李娜你周五之前问一下财务，看预算能不能往上调。
李娜: 好的好的，没问题，我去问。
"""


@pytest.fixture
def imported(cli, tmp_path):
    def call(text):
        turns = enumerate(text.strip().splitlines())
        cues = [f"00:{minute:02}:00.000 --> 00:{minute:02}:09.000\n{turn}" for minute, turn in turns]
        (tmp_path / "2024-09-05 sync.vtt").write_text("WEBVTT\n\n" + "\n\n".join(cues))
        assert cli("import", tmp_path / "2024-09-05 sync.vtt").exit_code == 0
        return json.loads(cli("recap", "sync", "--json").stdout)

    return call


def test_a_call_is_recapped_by_its_agenda(imported):
    recap = imported(CALL)
    assert [topic["label"] for topic in recap["topics"]] == ["Postgres upgrade", "designer vacancy"]
    settled, topics = recap["text"].split("\nTopics\n")
    # The ruling shares its turn with the next topic's opening.
    assert "Postgres upgrade: Then let's do the production upgrade on the 12th of October." in settled
    assert "Designer vacancy: Cy, could you ask finance" in settled
    assert [(one["owner"], one["due"]) for one in recap["actions"]] == [("Cy", "2024-09-06")]
    upgrade, vacancy = topics.split("Designer vacancy")
    assert "the old version stops getting security fixes in November" in upgrade
    assert "We interviewed four candidates" in vacancy
    assert not any(words in topics for words in ("hear", "slide", "Tuesday", "12th of October", "finance"))


def test_a_ruling_that_names_its_own_subject_is_not_put_under_the_topic(imported):
    ruling = "let's move the launch of Falcon to the 3rd of March"
    recap = imported(CALL.replace("Great, thanks everyone, see you next week", f"Okay, and then {ruling}"))
    (line,) = [line for line in recap["text"].splitlines() if ruling in line]
    assert line.startswith("F") and "vacancy" not in line


def test_an_llms_statement_needs_no_topic_before_it(team, imported, cli):
    turn = imported(CALL)["decisions"][0]["evidence"][0]
    quote = Quote(team.scalar(select(messages.c.id).filter_by(source_id=turn["source_id"])), turn["text"])
    team.apply(
        CreateFact("It is on 12 October.", Kind.DECISION, (quote,)),
        actor=Actor(ActorKind.MODEL, name="llm-x"),
    )
    assert re.search(r"F\d+ It is on 12 October", cli("recap", "sync").stdout)


def test_assent_is_not_quoted_for_want_of_anything_better(imported):
    recap = imported("Ana: We decided to move billing to Postgres next month.\nBo: Okay, that sounds good.")
    assert recap["text"].count("move billing") == 1
    assert "sounds good" not in recap["text"]


def test_a_chinese_call_is_too(imported):
    recap = imported(CHINESE_CALL)
    assert [topic["label"] for topic in recap["topics"]] == ["数据库升级", "设计师招聘"]
    assert ["十月十二号" in one["statement"] for one in recap["decisions"]] == [True]


def test_the_chair_is_whoever_keeps_taking_the_floor_in_the_whole_call(team, imported):
    rounds = "".join(
        f"Ana: And over to you, team {n}.\n{name}: Nothing new here.\n" for n, name in enumerate("XYZ")
    )
    imported(rounds + "".join(f"Bo: This is slide number {number} of my deck.\n" for number in range(50)))
    with team.memory.store.read() as connection:
        loaded = load_windows(
            connection, team.memory.settings, connection.scalars(select(windows.c.id)).all()
        )
    assert [window.chair_id for window in loaded] == [loaded[0].messages[0].author.id] * 2


def test_what_the_model_was_unsure_of_is_listed_apart(team, cli, tmp_path):
    said = {"Then let's ship the exporter on Monday.": 0.9, "Maybe the cache could hold more.": 0.2}
    cues = [f"00:0{n}:00.000 --> 00:0{n}:09.000\n{'AB'[n]}: {text}" for n, text in enumerate(said)]
    (tmp_path / "2024-03-06 sync.vtt").write_text("WEBVTT\n\n" + "\n\n".join(cues))
    for source in open_sources(tmp_path / "2024-03-06 sync.vtt", timezone=team.memory.settings.timezone):
        ingest(team.memory.store, source, Tally())
    requests = [
        CreateFact(text, Kind.DECISION, (Quote(n, text),), said[text]) for n, text in enumerate(said, 1)
    ]
    team.apply(*requests, actor=Actor(ActorKind.MODEL, name="local-test"))
    clear, doubtful = cli("recap", "sync").stdout.split("Less clear")
    assert ("F1" in clear, "F2" in clear, "F2" in doubtful) == (True, False, True)
