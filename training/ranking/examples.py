"""Put labelled questions to their stores, and keep what a network would see of each.

python -m training.ranking.examples messages|options|answers STORES OUT.npz SET_FOLDER...
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from bot.terminal.options import caller_for
from memory.bootstrap import Memory
from memory.diary.tables import messages
from memory.index.bm25 import best
from memory.recall.answer_features import AnswerFeatures
from memory.recall.finalists import Finalists
from memory.recall.matching import Matrix
from memory.recall.network import Features, as_matrix
from memory.recall.options import Option, Options
from memory.recall.question import Question
from memory.recall.rank import weigh_messages
from memory.recall.search import Search, open_search
from memory.recall.stopwatch import Stopwatch
from training.ranking.cases import Case, read_cases
from training.ranking.stores import open_store

TEAM_CANDIDATES = 60  # team chat has the most questions and the easiest negatives


@dataclass(frozen=True, slots=True)
class Example:
    case: Case
    names: list[str]
    inputs: Matrix  # a row for each candidate
    labels: NDArray[np.float32]

    @property
    def is_spoken(self) -> bool:
        return "is_in_meeting" in self.names and bool(self.inputs[:, self.names.index("is_in_meeting")].all())


def message_example(case: Case, search: Search, sources: dict[int, str]) -> Example | None:
    weighed = weigh_messages(search.probe, search.messages)
    ids = [sources[id_] for id_ in search.messages.index.ids[weighed.rows].tolist()]
    labels = np.array([(id_ in case.evidence) or 0.5 * (id_ in case.outdated) for id_ in ids], np.float32)
    kept = np.arange(len(ids))
    if case.asker:
        promise = np.asarray(weighed.features["near_cover"]) - np.asarray(weighed.features["rank"]) / 4
        kept = np.union1d(best(promise, TEAM_CANDIDATES), np.flatnonzero(labels))
    return _example(case, weighed.features, labels, kept)


def option_example(case: Case, search: Search, _sources: dict[int, str]) -> Example | None:
    weighed = weigh_messages(search.probe, search.messages)
    options = Options(search, weighed, weighed.chances())
    if not options.all:
        return None
    labels = np.array([_worth(case, option) for option in options.all], dtype=np.float32)
    features = AnswerFeatures(search, options, weighed.baseline).all()
    return _example(case, features, labels, np.arange(len(labels)))


def answer_example(case: Case, search: Search, _sources: dict[int, str]) -> Example | None:
    weighed = weigh_messages(search.probe, search.messages)
    options = Options(search, weighed, weighed.chances())
    if not options.all:
        return None
    finalists = Finalists(search, options, weighed.baseline)
    labels = np.array([_worth(case, option) for option in finalists.all], dtype=np.float32)
    return _example(case, finalists.features(), labels, np.arange(len(labels)))


BUILDERS = {"messages": message_example, "options": option_example, "answers": answer_example}


def _worth(case: Case, option: Option) -> float:
    """1 for the right evidence with the right value, and less for the evidence alone."""
    if case.hides_answer or not case.evidence.intersection(m.source_id for m in option.messages[:4]):
        return 0
    said = " ".join([option.text, option.stating.author, *(message.text for message in option.messages[:3])])
    return 1 if case.is_said_by(said) else 0.2


def _example(case: Case, features: Features, labels: Matrix, kept: NDArray[np.intp]) -> Example:
    inputs = as_matrix(features, len(labels)).T[kept].astype(np.float16)
    return Example(case, list(features), inputs, labels[kept])


def examples_of(stage: str, memory: Memory, cases: list[Case]) -> Iterator[Example]:
    with memory.store.read() as connection:
        rows = connection.execute(
            select(messages.c.id, messages.c.source_id, messages.c.channel_id, messages.c.said_at)
        ).all()
    sources = {row.id: row.source_id for row in rows}
    for case in cases:
        if stage == "messages" and (case.hides_answer or not case.evidence):
            continue
        viewer = caller_for(memory, case.asker, case.channel).viewer
        evidence, question = [row for row in rows if row.source_id in case.evidence], Question(case.text)
        if case.hides_answer and case.channel:
            question = Question(case.text, as_of=min(row.said_at for row in evidence) - timedelta(hours=1))
        elif case.hides_answer:
            viewer = viewer.within(viewer.channel_ids - {row.channel_id for row in evidence})
        elif case.is_early:
            last = max(evidence[:3] or [Random(case.text).choice(rows)], key=lambda row: row.said_at)
            viewer = viewer.within(frozenset([last.channel_id]))
            question = Question(case.text, as_of=last.said_at + timedelta(minutes=10))
        with open_search(memory, viewer, question, Stopwatch()) as search:
            if len(search.messages.rows) and (example := BUILDERS[stage](case, search, sources)):
                yield example


def save(examples: list[Example], path: Path) -> None:
    np.savez(
        path,
        names=examples[0].names,
        inputs=np.concatenate([example.inputs for example in examples]),
        labels=np.concatenate([example.labels for example in examples]),
        sizes=[len(example.labels) for example in examples],
        wanted=[len(example.case.evidence) * (not example.case.hides_answer) for example in examples],
        is_updated=[bool(example.case.outdated) for example in examples],
        is_altered=[example.case.hides_answer or example.case.is_early for example in examples],
        is_spoken=[example.is_spoken for example in examples],
        folds=[example.case.fold for example in examples],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=BUILDERS)
    parser.add_argument("stores", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    examples, memory = [], None
    for folder in arguments.sets:
        if (arguments.stores / folder.name).exists():
            memory = open_store(arguments.stores / folder.name, memory)
            examples += examples_of(arguments.stage, memory, read_cases(folder))
            memory.close()
    save(examples, arguments.out)


if __name__ == "__main__":
    main()
