"""The one list of background jobs, which the in-process runner and Celery both run."""

from collections.abc import Callable
from dataclasses import dataclass

from memory.bootstrap import Memory
from memory.briefs.digests import queue_digests
from memory.briefs.warnings import queue_warnings
from memory.consolidation.pipeline import consolidate_next
from memory.consolidation.retrying import retry_failed
from memory.index.embedding import embed_pending


@dataclass(frozen=True, slots=True)
class Job:
    """`step` does a bounded piece of work, is safe to repeat, and returns how much it found to do."""

    name: str
    step: Callable[[Memory], int]
    every_seconds: float  # between looks, while there is nothing to do


def _follow_with_chroma(memory: Memory) -> int:
    return memory.chroma.follow() if memory.chroma else 0


def _audit_chroma(memory: Memory) -> int:
    if memory.chroma:
        memory.chroma.audit()
    return 0


JOBS = (
    Job("embed", embed_pending, 1),
    Job("consolidate", lambda memory: consolidate_next(memory).claimed, 1),
    Job("chroma", _follow_with_chroma, 1),
    Job("chroma-audit", _audit_chroma, 15),
    Job("digests", queue_digests, 60),
    Job("warnings", queue_warnings, 5),
    Job("retry", retry_failed, 5),
)
