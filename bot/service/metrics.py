"""What Prometheus collects: counts for the operator, with no names and no words."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection, Table, func, select
from sqlalchemy.exc import SQLAlchemyError

from memory.bootstrap import Memory
from memory.diary.tables import WindowState, message_texts, windows
from memory.facts.tables import facts
from memory.index.embedding import count_unembedded
from workers.drain import seconds_overdue
from workers.runner import Runner


class StoreCollector(Collector):
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def collect(self) -> Iterator[Metric]:
        try:
            with self._memory.store.read() as connection:
                gauges = list(self._gauges(connection))
        except SQLAlchemyError:
            gauges = []
        yield _gauge("store_up", "Whether the database answers.", bool(gauges))
        yield from gauges

    def _gauges(self, connection: Connection) -> Iterator[Metric]:
        def count(table: Table, **values: object) -> int:
            return connection.scalar(select(func.count()).select_from(table).filter_by(**values)) or 0

        yield _gauge("messages", "Messages in the diary.", count(message_texts))
        yield _gauge("facts", "Facts, of any status.", count(facts))
        yield _gauge("windows_pending", "Windows yet to be read.", count(windows, state=WindowState.PENDING))
        yield _gauge("windows_failed", "Windows that failed.", count(windows, state=WindowState.FAILED))
        yield _gauge("overdue_seconds", "The longest wait for a worker.", seconds_overdue(connection))
        yield _gauge("unembedded", "Entries without a vector.", count_unembedded(connection, self._memory))
        if chroma := self._memory.chroma:
            yield _gauge("chroma_lag", "Changes that Chroma has yet to get.", chroma.lag(connection))


class JobsCollector(Collector):
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def collect(self) -> Iterator[Metric]:
        for name, meaning, counts in (
            ("teamlore_job_items", "Windows or entries that this process took on.", self._runner.done),
            ("teamlore_job_failures", "Steps that failed in this process.", self._runner.failures),
        ):
            family = CounterMetricFamily(name, meaning, labels=["task"])
            for job in self._runner.jobs:
                family.add_metric([job.name], counts[job.name])
            yield family


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"teamlore_{name}", meaning, value=value)
