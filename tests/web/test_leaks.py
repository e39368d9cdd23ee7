"""A channel that someone cannot read changes nothing that they see, nor what a model is told for them."""

import random
import re
from datetime import timedelta

import pytest

from bot.commands.chat import CHAT_COMMANDS
from bot.commands.entities import merge
from bot.web.app import PAGES
from memory.db.columns import now
from memory.diary.events import ChannelInfo, PersonInfo, Visibility
from memory.entities.names import find_mentions
from memory.errors import TeamloreError
from memory.facts.requests import Actor, ActorKind, CreateFact, InvalidateFact, LinkFacts
from memory.facts.vocabulary import Kind, Relation
from memory.index.embedding import embed_pending

SUBJECTS = ["quillsync", "billing export", "release freeze"]
SENTENCES = [
    (Kind.DECISION, "{subject} runs every {number} hours because of load"),
    (Kind.CONSTRAINT, "{subject} requires a security review and never exceeds {number} users"),
    (Kind.COMMITMENT, "I will ship {subject} version {number} by friday"),
    (Kind.FACT, "bo built {subject} and owns its {number} queues"),
]
SECRET = "zorblatt"
HIDDEN = "vault"
# When a recap was taken, and how long work has waited.
CLOCK = re.compile(
    r"\d{16}|'(since|until)': '.*?'|since \d+ \w+ \d{4}, \d\d:\d\d|Under a minute|\d+ minutes?"
)
# Each of the others changes something, and so is compared only when it is aimed at what is hidden.
READING = {"recall", "recap", "why", "about", "check", "rehearse", "who", "todo", "status", "review", "help"}


def talk(team, chance, channels, speakers, count, extra=""):
    """Returns the facts made."""
    made = []
    for _ in range(count):
        kind, sentence = chance.choice(SENTENCES)
        text = sentence.format(subject=chance.choice(SUBJECTS), number=chance.randrange(2, 99)) + extra
        channel, said_at = chance.choice(channels), now() - timedelta(minutes=chance.randrange(60, 8000))
        team.say(
            chance.choice(speakers), f"who is testing {text}?", channel, said_at=said_at - timedelta(hours=1)
        )
        post = team.say(
            chance.choice(speakers), text, channel, said_at=said_at, url=f"https://chat.example/{channel}"
        )
        owner, due = team.viewer(chance.choice(["cy", "gus"])).person_id, said_at.date()
        made += team.apply(
            CreateFact(text, kind, (team.quote(post),), 1, owner, due, mentions=find_mentions(text))
        )
    while embed_pending(team.memory):
        pass
    return made


def add_hidden_channel(team, chance, known):
    team.record(
        PersonInfo("xan", "xan", "Xan Thippe", is_admin=True),
        ChannelInfo(HIDDEN, HIDDEN, Visibility.MEMBERS, frozenset({"xan", "bo"})),
    )
    secrets = talk(team, chance, [HIDDEN], ["xan", "bo"], 10, f" with {SECRET}")
    for secret in secrets:
        for relation in chance.sample(list(Relation), 3):
            ends = chance.sample([secret, chance.choice(known)], 2)
            attempt(team.apply, LinkFacts(ends[0], relation, ends[1]))
    attempt(merge, team.caller("xan"), SECRET, SUBJECTS[0])
    team.apply(InvalidateFact(secrets[0], SECRET), actor=Actor(ActorKind.PERSON))
    return secrets


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except TeamloreError as error:
        return str(error)


def everything_seen(team, browser, person, channel, known, unknown):
    caller = team.caller(person, channel)
    topics = [
        *SUBJECTS,
        SECRET,
        f"#{HIDDEN}",
        "all",
        "what did Xan say last week?",
        "we ship quillsync on friday",
    ]
    seen = {}
    for command in CHAT_COMMANDS:
        is_about_a_fact = bool(command.parameters) and command.parameters[0].name == "id"
        if is_about_a_fact:
            subjects = [f"F{id_}" for id_ in (known if command.name in READING else []) + unknown]
        else:
            subjects = (topics if command.parameters else [""]) if command.name in READING else []
        for subject in subjects:
            seen[command.name, subject] = repr(
                attempt(command.run, caller, *[subject] * len(command.parameters))
            )
    for path in PAGES:
        for value in (known[0], unknown[0], SUBJECTS[0], SECRET):
            address = re.sub(r"\{.*?\}", str(value), path)
            seen[address, value] = browser.get(address, params={"q": value}).text
    return {surface: CLOCK.sub("", shown) for surface, shown in seen.items()}


@pytest.mark.parametrize(
    ("seed", "person", "channel"), [(0, "cy", "general"), (1, "gus", "support"), (2, "ana", "leads")]
)
def test_a_hidden_channel_changes_nothing_for_an_outsider(model, team, panel, seed, person, channel):
    chance = random.Random(seed)
    model.default = "Nothing to add."
    known = talk(team, chance, ["general", "support", "leads"], ["ana", "bo", "cy"], 12)
    unknown = list(range(len(known) + 1, len(known) + 4))
    browser = panel.client(person)
    everything_seen(team, browser, person, channel, known, unknown)  # a first recap moves its bookmark

    def look():
        model.requests.clear()
        return everything_seen(team, browser, person, channel, known, unknown), [
            r.text for r in model.requests
        ]

    seen_before, prompts_before = look()
    assert add_hidden_channel(team, chance, known)[:3] == unknown
    seen_after, prompts_after = look()

    assert SECRET in CHAT_COMMANDS[0].run(team.caller("xan", HIDDEN), SUBJECTS[0] + " " + SECRET).text
    assert prompts_before
    assert prompts_after == prompts_before
    assert {
        surface: seen_after[surface] for surface, shown in seen_before.items() if seen_after[surface] != shown
    } == {}
