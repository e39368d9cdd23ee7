from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.consolidation.interface import Teammate, Window, WindowMessage
from memory.consolidation.local.extractor import LocalExtractor
from memory.consolidation.local.network import NETWORK_FILE, WEIGHTS
from memory.consolidation.local.options import Choice, chosen_option
from memory.consolidation.local.statements import MAX_CHARS
from memory.consolidation.local.wording import as_quoted_speech, in_third_person, tidied
from memory.errors import ModelError
from memory.facts.vocabulary import Kind

PEOPLE = (Teammate(1, "ana", "Ana Ruiz"), Teammate(2, "bo", "Bo Lindqvist"))
START = datetime(2024, 3, 5, 9, tzinfo=UTC)
RULE = "from now on every invoice over $500 needs two approvals"


@pytest.fixture(scope="module")
def extractor():
    return LocalExtractor()


def window(*texts, context=0, is_meeting=False):
    messages = tuple(
        WindowMessage(n, PEOPLE[n % 2], START + timedelta(seconds=20 * n), text, is_context=n < context)
        for n, text in enumerate(texts)
    )
    return Window(1, 1, "general", messages, PEOPLE, is_meeting=is_meeting)


def test_the_weights_are_small_and_calibrated_together(extractor):
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 25_000_000
    assert extractor.name == "local-" + sha256((WEIGHTS / NETWORK_FILE).read_bytes()).hexdigest()[:8]


def test_missing_weights_are_a_model_error(tmp_path):
    with pytest.raises(ModelError, match="Reinstall"):
        LocalExtractor(tmp_path).extract([window(RULE)])


def test_a_window_reads_the_same_alone_in_company_and_across_threads(extractor):
    (alone,) = extractor.extract([window(RULE)])
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(extractor.extract, [[window("lunch?", "yes"), window(RULE)]] * 4))
    assert alone
    assert results == [[[], alone]] * 4


def test_what_an_earlier_window_stated_is_not_reported_again(extractor):
    assert extractor.extract([window(RULE, "anyone seen my charger", context=1)]) == [[]]


def test_a_fact_is_found_late_in_a_long_window(extractor):
    chatter = [
        "did anyone watch the match last night, what a finish",
        "no spoilers please, I recorded it",
    ] * 18
    (candidates,) = extractor.extract([window(*chatter, RULE)])
    assert [c.evidence[0].text for c in candidates if not c.is_tentative] == [RULE]


def test_speech_is_stated_without_its_fillers(extractor):
    talk = window(
        "Okay, can everybody see my screen now?",
        "Yeah.",
        "So, um, we've we've decided to, uh, ship the installer without the updater in this release.",
        "Yeah, that works for me.",
        is_meeting=True,
    )
    ((candidate,),) = extractor.extract([talk])
    assert candidate.kind is Kind.DECISION
    assert candidate.statement.startswith("We've decided to ship the installer without the updater")


FRAGMENTS = [
    RULE,
    "I'll fix it by friday",
    "改成三天",
    "b",
    "a) x b) y",
    " or ",
    "\n",
    "> ",
    "```",
    "。",
    ", ",
    " ",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=25).map("".join)


@settings(max_examples=40)
@given(st.lists(TEXTS, min_size=1, max_size=4), st.booleans())
def test_any_text_gives_exact_quotes_and_bounded_statements(extractor, texts, is_meeting):
    (candidates,) = extractor.extract([window(*texts, is_meeting=is_meeting)])
    for candidate in candidates:
        assert 0 < len(candidate.statement) <= MAX_CHARS
        assert all(quote.text and quote.text in texts[quote.message_id] for quote in candidate.evidence)


@pytest.mark.parametrize(
    ("listing", "reply", "choice"),
    [
        ("queue: 1) kafka 2) rabbit", "second one, less to run", Choice("queue: ", "rabbit, less to run")),
        ("malt. a) Fenwold b) Harker", "go with a", Choice("malt. ", "go with Fenwold")),
        ("quiz. weds or thurs?", "the former", Choice("quiz.", "weds")),
        ("缓存：Redis 还是 Memcached？", "用后者", Choice("缓存：", "用Memcached")),
        ("malt. a) Fenwold b) Harker", "get a sample first thing", None),
        ("weds or thurs?", "the third one", None),
    ],
)
def test_picks_resolve_against_their_list(listing, reply, choice):
    assert chosen_option(listing, reply) == choice


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("ok so i'll redo my slides btw", "Ana Ruiz will redo Ana's slides"),
        ("no deploys on fridays", "no deploys on fridays"),
        ("so far the limit is 5", "so far the limit is 5"),
        ("can i merge?", "can i merge?"),
        ("好的，文档我来写 我们周五发", "文档Ana Ruiz来写，我们周五发"),
    ],
)
def test_wording_drops_fillers_and_names_the_speaker(said, written):
    assert in_third_person(tidied(said, is_speech=False), "Ana Ruiz") == written


@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        ("So, yeah, we need… we need the, like, export by Friday.", "We need the export by Friday."),
        ("It ran for. two weeks, and, That was fine.", "It ran for two weeks, and that was fine."),
        ("Leave it as it is, because it works, and, yeah.", "Leave it as it is, because it works."),
        ("We looked at The Guardian and at the", "We looked at The Guardian and at the…"),
    ],
)
def test_quoted_speech_loses_its_stumbles(said, quoted):
    assert as_quoted_speech(said) == quoted


@pytest.mark.parametrize(
    "said",
    [
        "We don't… want to ship it.",
        "If nobody objects to it, it goes in.",
        "Don't merge, merge after the release.",
        "No, no tests are failing.",
        "We take plan B because it is cheap, and after plan A, B is dropped.",
        "It is fifty fifty whether they log in in the morning.",
        "I don't think so.",
        "Ship it by then.",
        "The date is May 5, right?",
        "It went so well, we shipped left, right, or center.",
        "It works, sort of, on Linux.",
        "As you know, the gap is 5 um wide.",
        "I mean it, the ER is full.",
    ],
)
def test_quoted_speech_keeps_what_only_looks_like_a_stumble(said):
    assert as_quoted_speech(said) == said


@pytest.mark.parametrize(
    ("said", "kinds"),
    [
        ("Okay, so then let's just, like, drop the CSV importer from this release.", [Kind.DECISION]),
        ("Mei, would you be able to publish the latency numbers by Thursday?", [Kind.COMMITMENT]),
        ("I'll write up the migration plan after the call.", [Kind.COMMITMENT]),
        ("Let's move on to the budget.", []),
        ("I'll share my screen, one second.", []),
        ("So in this design, the first step is that we remove the limit.", []),
    ],
)
def test_rulings_and_requests_are_told_from_running_the_call(extractor, said, kinds):
    talk = window("Does anyone have thoughts on that?", "Not from my side, no.", said, is_meeting=True)
    (candidates,) = extractor.extract([replace(talk, chair_id=PEOPLE[0].id)])
    assert [candidate.kind for candidate in candidates] == kinds


@pytest.mark.parametrize("ending", ["leave comments on it", "we'll take it from there"])
def test_whoever_asks_for_work_does_not_own_it(extractor, ending):
    asked = f"Okay, so everyone, please review the migration PR before Monday, and {ending}."
    ((candidate,),) = extractor.extract([window("Anything else on the migration?", asked, is_meeting=True)])
    assert (candidate.kind, candidate.owner_id) == (Kind.COMMITMENT, None)


def test_a_calls_chat_gives_facts_only_where_there_is_no_transcript(extractor):
    talk = window("Okay, can everybody see my screen now?", RULE, is_meeting=True)
    spoken, typed = talk.messages[0], replace(talk.messages[1], is_aside=True)
    beside, alone = extractor.extract([replace(talk, messages=each) for each in ((spoken, typed), (typed,))])
    assert (beside, [candidate.evidence[0].text for candidate in alone]) == ([], [RULE])
