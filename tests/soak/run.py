"""Sends events through the full stack in rounds. Each has its faults, and then the stack must recover."""

import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from random import Random

from tests.soak.checks import find_problems, unfinished
from tests.soak.faults import Faults
from tests.soak.traffic import Traffic, find_decisions
from tests.soak.unruly_discord import UnrulyDiscord
from tests.soak.unruly_slack import UnrulySlack
from tests.support.model_server import ModelServer
from tests.support.stack import Stack

EVENTS_PER_BURST, OF_THEM_IN_DISCORD = 20, 5
SETTINGS = {"TEAMLORE_QUIET_SECONDS": "1", "TEAMLORE_LLM_TIMEOUT_SECONDS": "5"}


@dataclass(frozen=True)
class Plan:
    events: int = 20_000
    faults: int = 130
    rounds: int = 10
    events_per_second: float = 50
    patience_seconds: float = 600  # for one recovery
    seed: int = 1


@dataclass
class Outcome:
    events: Counter
    faults: Counter
    recoveries: list = field(default_factory=list)  # seconds from each round's end until nothing was left
    problems: list = field(default_factory=list)


def soak(plan, folder, report=print):
    traffic = Traffic(Random(plan.seed))
    slack, discord, model = UnrulySlack(traffic), UnrulyDiscord(traffic), ModelServer()
    environment = slack.environment | discord.environment | model.environment | SETTINGS
    model.default = find_decisions
    with slack, discord, closing(model), Stack(folder, environment) as stack:
        stack.wait_until_healthy()
        faults = Faults(stack, slack, discord, model, Random(plan.seed))
        outcome, planned = Outcome(traffic.sent, faults.caused), faults.plan(plan.faults)
        size = -(-plan.faults // plan.rounds)
        for number in range(plan.rounds):
            _run_round(slack, discord, faults, plan, planned[number * size : (number + 1) * size])
            seconds, waits = _recover(stack, slack, discord, faults, plan.patience_seconds)
            outcome.recoveries.append(seconds)
            report(f"Round {number + 1}: recovered in {seconds:.0f} s ({waits})")
            if seconds >= plan.patience_seconds:
                outcome.problems.append(f"never recovered: {unfinished(stack, slack, discord)}")
                break
        outcome.problems += find_problems(stack, slack, discord, traffic.erased_markers)
    return outcome


def _run_round(slack, discord, faults, plan, kinds):
    bursts = plan.events // plan.rounds // EVENTS_PER_BURST
    for burst in range(bursts):
        slack.act(EVENTS_PER_BURST - OF_THEM_IN_DISCORD)
        discord.act(OF_THEM_IN_DISCORD)
        time.sleep(EVENTS_PER_BURST / plan.events_per_second / 2)
        for kind in kinds[burst * len(kinds) // bursts : (burst + 1) * len(kinds) // bursts]:
            faults.cause(kind)
        time.sleep(EVENTS_PER_BURST / plan.events_per_second / 2)
        faults.supervise()
        slack.retry_if_idle()


def _recover(stack, slack, discord, faults, patience_seconds):
    """Returns how long it took, and until when each thing was waited for."""
    started, waits = time.monotonic(), {}
    while (
        waiting_for := unfinished(stack, slack, discord)
    ) and time.monotonic() - started < patience_seconds:
        faults.supervise()
        slack.retry_if_idle()
        time.sleep(0.5)
        waits[waiting_for] = time.monotonic() - started
    return time.monotonic() - started, ", ".join(f"{what} until {at:.0f}" for what, at in waits.items())
