"""Time the command line as a user meets it: each command is a new process, start-up included.

python -m benchmarks.terminal EXPORT         imports into a fresh home, then times the commands
python -m benchmarks.terminal --home FOLDER  times them on a store that exists
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TEAMLORE = Path(sys.executable).with_name("teamlore")
RUNS = 3
COMMANDS = [
    ["--help"],
    ["ask", "what did we decide about the next meeting?"],
    ["status"],
    ["facts"],
    ["why", "F1"],
    ["review"],
    ["recap", "--since", "last week"],
    ["todo"],
    ["who", "reports"],
    ["check", "we launch next Tuesday"],
]


def run(home: Path, *arguments: str) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TEAMLORE_")}
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [TEAMLORE, *arguments], env=environment | {"TEAMLORE_HOME": str(home)}, stdout=output, cwd=home
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            raise SystemExit(f"teamlore {arguments[0]} failed")
        output.seek(0)
        return seconds, usage.ru_maxrss / 1024, output.read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("export", type=Path, nargs="?")
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.home or Path(scratch)).resolve()
        if options.export:
            seconds, megabytes, _ = run(home, "import", str(options.export.resolve()))
            messages = json.loads(run(home, "status", "--json")[2])["messages"]
            rate = messages / seconds
            print(f"import: {messages:,} messages in {seconds:.1f} s, {rate:.0f}/s, {megabytes:.0f} MB")
        for command in COMMANDS:
            runs = [run(home, *command) for _ in range(RUNS)]
            print(
                f"{command[0]}: {median(one[0] for one in runs):.2f} s, {max(one[1] for one in runs):.0f} MB"
            )


if __name__ == "__main__":
    main()
