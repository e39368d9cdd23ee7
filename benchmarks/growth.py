"""Time the commands that go through a whole store, on stores from `benchmarks.large_store`.

    python -m benchmarks.growth HOME_10000 HOME_100000

Each command is a new process, and works on a copy.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.terminal import run

COMMANDS = [
    ["backup", "saved.backup"],
    ["restore-backup", "saved.backup", "--yes"],
    ["export", "diary.jsonl"],
    ["export", "decisions.md"],
    ["verify"],
    ["reindex"],
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("homes", type=Path, nargs="+")
    for original in parser.parse_args().homes:
        print(original)
        with TemporaryDirectory() as scratch:
            home = shutil.copytree(original, Path(scratch) / "home")
            for command in COMMANDS:
                seconds, megabytes, _ = run(home, *command)
                print(f"  {' '.join(command[:2])}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
