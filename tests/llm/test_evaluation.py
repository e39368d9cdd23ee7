import json
from datetime import timedelta

import pytest

from memory.consolidation.llm.instructions import Instructions
from memory.evaluation.lessons import from_verdicts
from memory.facts.verdicts import Verdicts
from tests.llm.scripts import Reader, is_extract, keep_local
from tests.support.model_server import Failure
from tests.support.team import START

BETTER = "Also list where things are stored."


def write_set(folder, chat, **labels):
    """`chat` is (channel, text) pairs, a day apart, whose ids count from 0."""
    folder.mkdir(parents=True)
    rows = [
        {"id": str(n), "channel": channel, "author": "ana", "text": text}
        | {"time": (START + timedelta(days=n)).isoformat()}
        for n, (channel, text) in enumerate(chat)
    ]
    (folder / "messages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "gold.json").write_text(json.dumps(labels))
    return folder


def gold(number, *terms, **details):
    evidence = {"evidence": [str(number)], "terms": [[term] for term in terms]}
    return {"id": f"g{number}", "statement": " ".join(terms)} | evidence | details


def test_eval_scores_a_set_and_leaves_the_real_store_alone(reader, cli, tmp_path):
    texts = [
        "retention is 30 days",
        "retention is 90 days",
        "backups are nightly",
        "we ban Mondays",
        "Bo owns DNS",
    ]
    write_set(
        tmp_path / "sets" / "one",
        [("ops", text) for text in texts],
        facts=[gold(0, "30", replaced_by="g1"), gold(1, "90"), gold(2, "backups", "nightly"), gold(4, "dns")],
        traps=[{"messages": ["3"], "why": "joke"}],
        questions=[{"question": "how long is retention?", "facts": ["g1"], "terms": [["90"]]}],
    )
    for text in (texts[0], texts[1], texts[3]):
        reader.finds(text)
    reader.finds("They run nightly.", "backups are nightly")
    reader.links_up("90 days", "replaces", "30 days")
    scored = json.loads(cli("eval", tmp_path / "sets", "--json", "--misses").stdout)
    figures = ("f1", "stated_f1", "traps_refused", "replaced", "still_active", "messages")
    assert [scored[name] for name in figures] == [0.75, 0.5, 0, 1, 1, 5]
    assert {"figure": "recall", "case": "dns"} in scored["misses"]
    real = json.loads(cli("status", "--json").stdout)
    assert (real["messages"], real["llm"]["total"]["calls"]) == (0, 2)
    local = json.loads(cli("eval", tmp_path / "sets", "--local", "--questions", "--json").stdout)
    assert (local["prompt_chars_per_message"], "answers" in local) == (0, True)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({}, "facts: Field required"),
        ({"facts": [gold(7)]}, "cites '7', which is not in messages.jsonl"),
        ({"facts": [gold(0, replaced_by="g9")]}, "'g9', which is no fact"),
    ],
)
def test_bad_labels_are_refused_before_any_call(model, cli, tmp_path, labels, cause):
    refused = cli("eval", write_set(tmp_path / "set", [("ops", "backups are nightly")], **labels))
    assert (refused.exit_code, model.requests) == (1, [])
    assert cause in refused.stderr


class Learner:
    """Finds where the crates are only when told to, and offers `rewrite` as better instructions."""

    def __init__(self, rewrite, learns_only_what_it_saw=False):
        self.rewrite = rewrite
        self.is_overfit = learns_only_what_it_saw
        self.reader = Reader()
        self.asked, self.searched = set(), set()
        self.crates = [f"crate {n} is in the loft" for n in range(10, 19)]
        for crate in self.crates:
            self.reader.finds(crate)

    def __call__(self, request):
        if request.instructions.startswith("You improve"):
            self.searched = self.searched or set(self.asked)
            return f"```\n{self.rewrite}\n```"
        if not is_extract(request):
            return {"links": []}
        self.asked.add(request.content)
        knows = BETTER in request.instructions and (not self.is_overfit or request.content in self.searched)
        return self.reader(request) if knows else {"facts": []}


def tune(cli, model, tmp_path, learner):
    chat = [(f"room{n}", crate) for n, crate in enumerate(learner.crates)]
    folder = write_set(tmp_path / "set", chat, facts=[gold(n, "crate") for n in range(len(chat))])
    model.default = learner
    return cli("tune", folder, "--attempts", 12)


def test_a_prompt_that_wins_is_adopted_and_can_be_rolled_back(model, memory, cli, tmp_path):
    built_in = memory.extractor().name
    tuned = tune(cli, model, tmp_path, Learner(BETTER))
    assert "On 3 held back, 0.000 before and 1.000 after: a win" in tuned.stdout
    assert memory.extractor().name != built_in
    assert BETTER in cli("tune", "--show").stdout
    assert json.loads(cli("eval", tmp_path / "set", "--json").stdout)["f1"] == 1
    assert Instructions().version in cli("tune", "--rollback").stdout
    assert memory.extractor().name == built_in
    assert cli("tune", "--rollback").exit_code == 1


def test_a_prompt_that_wins_only_where_it_was_tuned_is_not_adopted(model, cli, tmp_path):
    tuned = tune(cli, model, tmp_path, Learner(BETTER, learns_only_what_it_saw=True))
    assert "no win" in tuned.stdout
    assert sum(BETTER in request.instructions for request in model.requests) >= 9
    assert BETTER not in cli("tune", "--show").stdout


def test_an_outage_ends_tuning_with_its_cause(model, cli, tmp_path):
    model.will(*[Failure(401)] * 3)
    stopped = tune(cli, model, tmp_path, Learner(BETTER))
    assert (stopped.exit_code, "refused the key" in stopped.stderr) == (1, True)


@pytest.fixture
def verdicts(model, team):
    keep_local(team, "leads")
    wrong = [team.state("we ban Mondays at Quillfeather"), team.state("heron is cancelled", channel="leads")]
    old = team.state("billing runs on Postgres")
    team.state("billing deploys on Tuesdays", replaces=old)
    viewer = team.viewer("ana")
    with team.memory.store.write() as connection:
        for fact_id in wrong:
            Verdicts.on(connection, viewer, fact_id).invalidate("A joke.")
        Verdicts.on(connection, viewer, old).restore()


def test_verdicts_become_examples_but_never_from_local_only_channels(verdicts, reader, team):
    viewer = team.viewer()
    with team.memory.store.read() as connection:
        joke, severed = from_verdicts(connection, team.memory.settings, viewer)
    assert "heron" not in joke.text + severed.text
    extractor = team.memory.extractor()
    assert [one.attempt(extractor).score for one in (joke, severed)] == [1, 1]
    reader.finds("we ban Mondays")
    reader.links_up("Tuesdays", "replaces", "Postgres")
    assert [one.attempt(extractor).score for one in (joke, severed)] == [0, 0]


@pytest.mark.parametrize(
    "more", ["Quillfeather is a joke.", "Skip we ban mondays at work.", "Be good. " * 400]
)
def test_a_prompt_that_quotes_real_chat_or_grows_too_long_is_never_sent(verdicts, model, cli, tmp_path, more):
    assert "stay in force" in tune(cli, model, tmp_path, Learner(f"{BETTER} {more}")).stdout
    assert any(request.instructions.startswith("You improve") for request in model.requests)
    assert not any(BETTER in request.instructions for request in model.requests)
