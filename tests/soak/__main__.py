"""Run the full stack on loopback under random faults, and check that nothing is lost, doubled or leaked."""

import argparse
import shutil
import signal
import sys
import tempfile
from dataclasses import fields
from functools import partial
from pathlib import Path

import pytest

from tests.soak.run import Plan, soak

MAX_RECOVERY_SECONDS = 60


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    for option in fields(Plan):
        parser.add_argument(f"--{option.name.replace('_', '-')}", type=option.type, default=option.default)
    plan, folder = Plan(**vars(parser.parse_args())), Path(tempfile.mkdtemp(prefix="teamlore-soak-"))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # so that the servers are stopped too
    print(f"{plan}; logs are in {folder}", flush=True)
    try:
        outcome = soak(plan, folder, partial(print, flush=True))
    except pytest.skip.Exception as missing:
        sys.exit(f"The soak cannot run: {missing}.")
    print(f"Events: {dict(outcome.events)}\nFaults: {outcome.faults.total()}, {dict(outcome.faults)}")
    if (slowest := max(outcome.recoveries)) > MAX_RECOVERY_SECONDS:
        outcome.problems.append(f"a recovery took {slowest:.0f} s, more than {MAX_RECOVERY_SECONDS}")
    if outcome.problems:
        sys.exit("\n".join(f"FAILED: {problem}" for problem in outcome.problems))
    print(f"Nothing was lost, doubled or leaked. The slowest recovery took {slowest:.0f} s.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
