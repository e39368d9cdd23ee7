"""Generate stores of facts that differ in one word, with questions. Some are added to copies of team stores.

python -m training.ranking.siblings STORES SETS [TEAM_STORE...]

Chat seldom has "Wren launches in May" beside "Onyx launches in June", so from chat alone the answer network
learns that the later of two such facts always wins.
"""

import argparse
import json
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from sqlalchemy import select

from memory.bootstrap import Memory
from memory.diary.events import FILES_WORKSPACE, Origin, Posted
from memory.diary.record import record
from memory.diary.tables import WindowState, messages, windows
from memory.facts.apply import apply_requests
from memory.facts.requests import Actor, ActorKind, CreateFact
from memory.facts.vocabulary import Kind, Quote
from memory.index.embedding import embed_pending
from training.ranking.stores import open_store

EMPTY_STORES = 14
PEOPLE = ("Ines", "Kofi", "Mei", "Oskar", "Tariq", "Vera")
SUBJECTS = "Wren,Onyx,Juniper,checkout,payroll,the mobile app,the intranet,analytics,the archive,the sandbox"
SUBJECTS += ",the newsletter,Kestrel,reporting,the kiosk,onboarding,the warehouse,Marlow,the gateway"
DAYS = "Mondays,Wednesdays,Thursdays,Fridays"
# A statement, its values, and ways to ask for it.
ATTRIBUTES = (
    ("{s} goes live on {v}", "4 May,18 June,2 October", "when does {s} go live?,{s} launch date"),
    ("{s} is built on {v}", "MySQL,Redis,Django,Rails", "what is {s} built on?,which stack does {s} use?"),
    ("{v} looks after {s}", ",".join(PEOPLE), "who looks after {s}?,who is responsible for {s}?"),
    ("the owner of {s} is {v}", ",".join(PEOPLE), "who owns {s}?,who is the owner of {s}"),
    ("{s} is released on {v}", DAYS, "when is {s} released?,which day do we ship {s}?"),
    ("the budget for {s} is {v}", "$4k,$12k,$30k", "what's the budget for {s}?,how much can {s} spend?"),
    (
        "{s} keeps its data for {v}",
        "14 days,60 days,a year",
        "how long does {s} keep data?,{s} data retention",
    ),
    ("{s} has a rate limit of {v}", "50 rps,200 rps", "what is the rate limit for {s}?,{s} rate limit"),
    ("{s} is hosted in {v}", "Dublin,Ohio,Singapore", "where is {s} hosted?,which region is {s} in?"),
    ("we review {s} on {v}", DAYS, "when do we review {s}?,what did we decide about reviewing {s}?"),
    (
        "{s} times out after {v}",
        "5 seconds,2 minutes",
        "what is the timeout for {s}?,when does {s} time out?",
    ),
    ("the vendor for {s} is {v}", "Norvik,Pallas,Brightly", "who is the vendor for {s}?,who supplies {s}?"),
)
CHANGES = ("{}", "{} from now on", "update: {}", "change of plan, {}", "{} now")


@dataclass(frozen=True, slots=True)
class Stated:
    subject: str
    attribute: int
    text: str


def invent(random: Random) -> tuple[list[Stated], list[tuple[str, int]]]:
    """What is said, and what might be asked. No link joins a change to what it replaces."""
    subjects = random.sample(SUBJECTS.split(","), random.randint(3, 6))
    attributes = random.sample(range(len(ATTRIBUTES)), random.randint(3, 6))
    pairs = [(subject, attribute) for subject in subjects for attribute in attributes]
    known = [pair for pair in pairs if pair[0] != subjects[0] and random.random() < 0.8]
    random.shuffle(known)
    stated = []
    for number, (subject, attribute) in enumerate(known + known[: len(known) // 5]):
        statement, values, _ = ATTRIBUTES[attribute]
        text = statement.format(s=subject, v=random.choice(values.split(",")))
        stated.append(
            Stated(subject, attribute, random.choice(CHANGES).format(text) if number >= len(known) else text)
        )
    return stated, pairs


def store_facts(memory: Memory, stated: list[Stated], random: Random) -> None:
    clock, posts = datetime(2026, 3, 1, tzinfo=UTC), []
    for number, one in enumerate(stated):
        clock += timedelta(hours=random.choice([0.02, 5, 24, 24, 100]))
        posts.append(Posted("notes", f"sibling-{number}", random.choice(PEOPLE), clock, one.text))
    with memory.store.write() as connection:
        record(connection, FILES_WORKSPACE, posts, Origin.EXPORT)
        connection.execute(windows.update().values(state=WindowState.DONE))
        ids = dict(connection.execute(select(messages.c.source_id, messages.c.id)).all())
        kinds = [Kind.DECISION, Kind.FACT, Kind.CONSTRAINT]
        quotes = [Quote(ids[post.source_id], post.text) for post in posts]
        requests = [CreateFact(q.text, random.choice(kinds), (q,), random.uniform(0.6, 1)) for q in quotes]
        apply_requests(connection, Actor(ActorKind.MODEL, name="siblings"), requests)
    while embed_pending(memory):
        pass


def gold(stated: list[Stated], pairs: list[tuple[str, int]], random: Random) -> dict[str, object]:
    latest = {(one.subject, one.attribute): f"sibling-{number}" for number, one in enumerate(stated)}
    facts = [{"id": id_, "evidence": [id_], "replaced_by": None} for id_ in latest.values()]
    questions = [
        {
            "question": random.choice(ATTRIBUTES[attribute][2].split(",")).format(s=subject),
            "facts": [latest[subject, attribute]] if (subject, attribute) in latest else [],
            "type": "decision",
            "terms": [],
            "asker": None,
        }
        for subject, attribute in pairs
    ]
    return {"facts": facts, "questions": questions}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path)
    parser.add_argument("sets", type=Path)
    parser.add_argument("teams", type=Path, nargs="*")
    arguments, memory = parser.parse_args(), None
    for number, base in enumerate([None] * EMPTY_STORES + arguments.teams):
        name, random = f"siblings-{number}", Random(number)
        if base:
            shutil.copytree(base, arguments.stores / name)
        memory = open_store(arguments.stores / name, memory)
        stated, pairs = invent(random)
        store_facts(memory, stated, random)
        memory.close()
        (arguments.sets / name).mkdir(parents=True)
        (arguments.sets / name / "gold.json").write_text(json.dumps(gold(stated, pairs, random)))


if __name__ == "__main__":
    main()
