"""One large team, stitched from the English training chat and recorded through the real write path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np
from sqlalchemy import select, update

from config.settings import Settings
from memory.bootstrap import Memory
from memory.diary.events import ChannelInfo, Origin, PersonInfo, Platform, Posted, Visibility, WorkspaceInfo
from memory.diary.record import record
from memory.diary.tables import WindowState, messages, windows
from memory.entities.names import find_mentions
from memory.facts.apply import apply_requests
from memory.facts.requests import Actor, ActorKind, CreateFact, LinkFacts, Request
from memory.facts.vocabulary import Quote, Relation
from memory.index.embedder import Vectors
from memory.index.embedding import embed_pending
from training.corpus import Workspace, read_corpus

WORKSPACE = WorkspaceInfo(Platform.SLACK, "TBENCH", "Benchmark")
MESSAGES_PER_FACT = 10


class RememberingMemory(Memory):
    """Keeps the vectors that it computes in a file, so that the next store need not compute them."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__(settings)
        self._path = folder / f"vectors-{crc32(self.embedder_name.encode())}.npz"
        self._known: dict[int, Vectors] = {}
        if self._path.exists():
            with np.load(self._path) as stored:
                self._known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def embed(self, texts: Sequence[str]) -> Vectors:
        keys = [crc32(text.encode()) for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            self._known.update(zip(new, super().embed(list(new.values())), strict=True))
        return np.stack([self._known[key] for key in keys])

    def close(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(self._path, keys=list(self._known), vectors=np.stack(list(self._known.values())))
        super().close()


@dataclass(frozen=True, slots=True)
class Seed:
    teams: list[Workspace]
    posts: list[Posted]

    @property
    def questions(self) -> list[str]:
        asked = [question.text for team in self.teams for question in team.questions]
        return Random(0).sample(asked, len(asked))


def english_teams() -> list[Workspace]:
    return sorted(
        (team for team in read_corpus() if team.language == "en"), key=lambda t: crc32(t.name.encode())
    )


def make_seed(size: int, channels: int, teams: list[Workspace]) -> Seed:
    """Teams that share a channel take turns in it, some months apart."""
    used: list[Workspace] = []
    posts: list[Posted] = []
    numbers: dict[tuple[str, str], int] = defaultdict(lambda: len(numbers))
    for team in teams:
        if len(posts) >= size:
            break
        used.append(team)
        for said in team.messages:
            turn, channel = divmod(numbers[team.name, said.channel], channels)
            thread = None if said.reply_to is None else f"{team.name}/{said.reply_to}"
            said_at = said.said_at - timedelta(days=365 + 70 * turn)
            posts.append(
                Posted(f"C{channel}", f"{team.name}/{said.id}", said.author, said_at, said.text, thread)
            )
    return Seed(used, posts[:size])


def record_seed(memory: Memory, seed: Seed) -> None:
    """Its facts come from the labels, one for every ten messages, so no extractor runs."""
    names = {handle: name for team in seed.teams for handle, name in team.people.items()}
    people = [PersonInfo(one, one, names.get(one, one)) for one in sorted({p.author for p in seed.posts})]
    channels = [
        ChannelInfo(one, one.lower(), Visibility.MEMBERS) for one in sorted({p.channel for p in seed.posts})
    ]
    with memory.store.write() as connection:
        record(connection, WORKSPACE, [*people, *channels], Origin.EXPORT)
        for start in range(0, len(seed.posts), 2000):
            record(connection, WORKSPACE, seed.posts[start : start + 2000], Origin.EXPORT)
        connection.execute(update(windows).values(state=WindowState.DONE))
        ids = dict(connection.execute(select(messages.c.source_id, messages.c.id)).all())
        times = {post.source_id: post.said_at for post in seed.posts}
        for team in seed.teams:
            apply_requests(
                connection, Actor(ActorKind.MODEL, name="labels"), list(_requests(team, ids, times))
            )
    while embed_pending(memory):
        pass


def _requests(team: Workspace, ids: dict[str, int], times: dict[str, datetime]) -> Iterator[Request]:
    whole = [fact for fact in team.facts.values() if f"{team.name}/{max(fact.states + fact.supports)}" in ids]
    in_chains = {id_ for fact in whole if fact.replaces for id_ in (fact.id, fact.replaces)}
    kept = sorted(whole, key=lambda fact: fact.id not in in_chains)[
        : -(-len(team.messages) // MESSAGES_PER_FACT)
    ]
    aliases = {fact.id: -number for number, fact in enumerate(kept, 1)}
    for fact in kept:
        channel = team.messages[fact.states[0]].channel
        cited = [team.messages[id_] for id_ in dict.fromkeys([fact.states[0], *fact.supports])]
        quotes = tuple(Quote(ids[f"{team.name}/{m.id}"], m.text) for m in cited if m.channel == channel)
        mentions = find_mentions(fact.statement)
        yield CreateFact(fact.statement, fact.kind, quotes, alias=aliases[fact.id], mentions=mentions)
    said_at = {fact.id: times[f"{team.name}/{fact.states[0]}"] for fact in kept}
    for fact in kept:
        if fact.replaces in aliases and said_at[fact.id] > said_at[fact.replaces]:
            yield LinkFacts(aliases[fact.id], Relation.REPLACES, aliases[fact.replaces])
