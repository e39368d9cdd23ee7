"""Times the funnel's stages, for `--explain`."""

from time import perf_counter

from memory.recall.question import Stage


class Stopwatch:
    def __init__(self) -> None:
        self._last = perf_counter()
        self._stages: dict[str, Stage] = {}

    def lap(self, name: str, count: int = 0) -> None:
        """Adds the time since the last lap to this stage."""
        before, self._last = self._last, perf_counter()
        earlier = self._stages.get(name, Stage(name, 0, 0))
        self._stages[name] = Stage(name, earlier.count + count, earlier.seconds + self._last - before)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return tuple(self._stages.values())
