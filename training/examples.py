"""What the network is trained on, and the windows that it learns to read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from memory.consolidation.local.lines import window_lines
from memory.consolidation.local.passages import (
    Act,
    Bearing,
    Tokenize,
    Tokens,
    cut_passages,
    line_tokens,
)
from training.corpus import Workspace
from training.labels import UNKNOWN, LineLabel, label_lines
from training.windows import workspace_windows


@dataclass(frozen=True, slots=True)
class Example:
    lines: list[Tokens]
    labels: list[LineLabel] | None = None
    bearing: Bearing | None = None
    answers: bool | None = None
    changes_something: int = UNKNOWN

    @property
    def size(self) -> int:
        return sum(len(line.ids) for line in self.lines)

    @property
    def states_something(self) -> bool:
        return any(label.act == Act.STATES for label in self.labels or ())


def window_examples(workspace: Workspace, tokenize: Tokenize, random: Random) -> Iterator[Example]:
    for window in workspace_windows(workspace):
        lines = window_lines(window, by_sentence={m.id for m in window.messages if random.random() < 0.12})
        tokens = [line_tokens(line, tokenize) for line in lines]
        for shown, judged in cut_passages(tokens):
            labels = label_lines(workspace, lines[shown.start : shown.stop])
            for number, label in zip(shown, labels, strict=True):
                if number >= judged.stop:
                    label.act = UNKNOWN
            yield Example(tokens[shown.start : shown.stop], labels)


def lone_examples(workspace: Workspace, tokenize: Tokenize, random: Random) -> Iterator[Example]:
    """Some messages with nothing around them, as a quiet channel delivers them."""
    stating = {fact.states[0] for fact in workspace.facts.values() if not fact.supports}
    entangled = {
        i for fact in workspace.facts.values() for i in (*fact.states, *fact.supports, *fact.repeats)
    }
    for window in workspace_windows(workspace):
        for message in window.messages:
            is_plain = message.id not in entangled and workspace.messages[message.id].trap != "rejected"
            if not message.is_context and random.random() < (
                0.3 if message.id in stating else 0.08 * is_plain
            ):
                lines = window_lines(replace(window, messages=(replace(message, reply_to=None),)))
                if lines:
                    yield Example(
                        [line_tokens(line, tokenize) for line in lines], label_lines(workspace, lines)
                    )
