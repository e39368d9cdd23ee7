"""Time recaps and the assistants.

python -m benchmarks.briefs meeting FOLDER      import a transcript into an empty store, and recap it
TEAMLORE_HOME=big python -m benchmarks.briefs week      on a store from benchmarks.large_store
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from sqlalchemy import select

from benchmarks.terminal import run
from bot.commands.checking import check
from bot.commands.recap import recap_of
from bot.commands.who import who
from bot.terminal.options import caller_for
from config.settings import Settings
from memory.bootstrap import Memory
from memory.briefs.scope import Scope
from memory.diary.tables import messages

RUNS = 7
WEEK = timedelta(weeks=1)


def time_meeting(path: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        importing, _, _ = run(Path(home), "import", str(path.resolve()))
        recapping, _, shown = run(Path(home), "recap", "last meeting")
    print(*shown.splitlines()[:2], f"{importing + recapping:.1f} s", sep="\n")


def time_weeks() -> None:
    memory = Memory(Settings())
    with memory.store.read() as connection:
        times: list[datetime] = list(connection.scalars(select(messages.c.said_at)))
    first = min(times)
    weeks = Counter((moment - first) // WEEK for moment in times).most_common()
    print(f"{len(times):,} messages over {len(weeks)} weeks")
    caller = caller_for(memory, "reads-400")
    for name, (number, count) in (("median", weeks[len(weeks) // 2]), ("busiest", weeks[0])):
        scope = Scope(first + number * WEEK, first + (number + 1) * WEEK)
        _report(f"recap of the {name} week ({count:,} messages)", lambda: recap_of(caller, scope))  # noqa: B023
    _report("check", lambda: check(caller, "we release the new checkout on Friday"))
    _report("who", lambda: who(caller, "billing"))


def _report(name: str, command: Callable[[], object]) -> None:
    walls, cpus = [], []
    for _ in range(RUNS):
        wall, cpu = time.perf_counter(), time.process_time()
        command()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(f"{name}: median {median(walls):.0f} ms ({median(cpus):.0f} of CPU), first {cpus[0]:.0f} of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("meeting").add_argument("folder", type=Path)
    commands.add_parser("week")
    arguments = parser.parse_args()
    if arguments.command == "meeting":
        time_meeting(arguments.folder)
    else:
        time_weeks()


if __name__ == "__main__":
    main()
