"""The write path: window, noise gate, Extract, Retrieve, Consolidate, MCRs."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import ColumnElement, select
from sqlalchemy.exc import OperationalError

from memory.access.tables import channels
from memory.bootstrap import Memory
from memory.consolidation.commit import Consolidation
from memory.consolidation.interface import Extractor, Window
from memory.consolidation.leases import Lease, claim, fail, finish, renewing
from memory.consolidation.loading import is_promising, load_windows
from memory.consolidation.proposals import propose
from memory.consolidation.relay import Relay
from memory.consolidation.rereading import known_evidence, reconcile
from memory.db.columns import among
from memory.diary.tables import WindowState
from memory.errors import ModelError
from memory.facts.requests import Actor, ActorKind

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Step:
    """What one lease came to."""

    claimed: int = 0  # windows
    read: int = 0  # those that an extractor read to the end
    errors: list[str] = field(default_factory=list)  # one for each window that failed


def consolidate_next(
    memory: Memory,
    state: WindowState = WindowState.PENDING,
    which: ColumnElement[bool] | None = None,
    relay: Relay | None = None,
) -> Step:
    """Claims some windows that are due, and turns them into facts. Safe to run anywhere, many at once."""
    with (relay or Relay()).leg(partial(claim, memory.store, state, which)) as (lease, turn):
        return _consolidate(memory, lease, turn) if lease else Step()


def _consolidate(memory: Memory, lease: Lease, turn: threading.Event) -> Step:
    step = Step(len(lease.window_ids))
    with renewing(memory.store, lease):
        with memory.store.read() as connection:
            windows = load_windows(connection, memory.settings, lease.window_ids)
            located = select(channels).where(among(channels.c.id, {window.channel_id for window in windows}))
            routes = {row.id: (row.workspace_id, row.is_local_only) for row in connection.execute(located)}
        groups: dict[tuple[int, bool], list[Window]] = defaultdict(list)
        for window in windows:
            groups[routes[window.channel_id]].append(window)
        for (workspace_id, local_only), group in groups.items():
            extractor = memory.extractor(local_only=local_only)
            _Reading(memory, extractor, workspace_id, lease, turn, step).read(group)
    return step


@dataclass(frozen=True, slots=True)
class _Reading:
    memory: Memory
    extractor: Extractor
    workspace_id: int
    lease: Lease
    turn: threading.Event
    step: Step

    def read(self, windows: Sequence[Window]) -> None:
        try:
            self._read(windows)
        except ModelError as error:
            self._fail(windows, str(error))
        except OperationalError:
            raise  # the database is away or full, which is no window's fault
        except Exception as error:
            # Halving finds the one window at fault, so that it never blocks the rest.
            if len(windows) > 1:
                self.read(windows[: len(windows) // 2])
                self.read(windows[len(windows) // 2 :])
            else:
                # An exception's text may quote the chat, so only its type is kept.
                self._fail(windows, f"An unexpected {type(error).__name__} stopped its reading.")

    def _read(self, windows: Sequence[Window]) -> None:
        promising = [window for window in windows if is_promising(window)]
        extracted = []
        for window, result in zip(
            promising, self.extractor.extract(promising) if promising else [], strict=True
        ):
            if isinstance(result, ModelError):
                self._fail([window], str(result))
            else:
                extracted.append((window, result))
        proposals = propose(extracted)
        self.turn.wait()
        with self.memory.store.read() as connection:
            known = known_evidence(connection, windows)
        new = [proposal for proposal in proposals if not known.fact_for(proposal.candidate)]
        actor = Actor(ActorKind.MODEL, name=self.extractor.name)
        consolidation = Consolidation(self.memory, self.extractor, self.workspace_id, new)
        with consolidation.transaction() as connection:
            held = self.lease.still_holds(connection) & {window.id for window in windows}
            read = [window for window, _ in extracted if window.id in held]
            reconcile(
                connection, actor, read, [proposal for proposal in proposals if proposal.window_id in held]
            )
            consolidation.apply(connection, actor, held)
            finish(connection, [window.id for window in read], WindowState.DONE, self.extractor.name)
            finish(connection, held - {window.id for window in read}, WindowState.NOISE, self.extractor.name)
        self.step.read += len(read)

    def _fail(self, windows: Sequence[Window], error: str) -> None:
        with self.memory.store.write() as connection:
            held = self.lease.still_holds(connection) & {window.id for window in windows}
            fail(connection, held, error)
        logger.info("Windows %s failed: %s", sorted(held), error)
        self.step.errors += [error] * len(held)
