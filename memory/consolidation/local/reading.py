"""What the network makes of each line of a window."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from memory.consolidation.local.lines import Line
from memory.consolidation.local.network import Network
from memory.consolidation.local.passages import Floats, Tokens, cut_passages, line_tokens
from memory.odds import sigmoid, softmax


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """Of one line. All figures are probabilities."""

    number: int
    line: Line
    acts: Floats
    kinds: Floats
    flags: Floats
    keeps: tuple[float, ...]  # for each clause, that a statement needs it
    links: dict[int, float]  # by an earlier line's number, that both are evidence of one fact
    notes: Floats  # these two hold for speech only
    titles: Floats  # for each token, that it is part of a topic's title

    def link(self, other: "Reading") -> float:
        return self.links.get(other.number) or other.links.get(self.number, 0.0)


def read(network: Network, windows: Sequence[list[Line]]) -> list[list[Reading]]:
    tokens = [[line_tokens(line, network.tokenize) for line in lines] for lines in windows]
    parts = [(place, *part) for place, lines in enumerate(tokens) for part in cut_passages(lines)]
    outputs = network.run([tokens[place][shown.start : shown.stop] for place, shown, _ in parts])
    readings: list[list[Reading]] = [[] for _ in windows]
    for (place, shown, judged), output in zip(parts, outputs, strict=True):
        acts, kinds, flags, links = softmax(output.acts), softmax(output.kinds), *map(sigmoid, output[2:4])
        keeps, notes, titles = map(sigmoid, (output.keeps, output.notes, output.titles))
        passage = tokens[place][shown.start : shown.stop]
        starts = [0, *accumulate(len(line.ids) for line in passage)]
        for number in judged:
            row = number - shown.start
            words = slice(starts[row] + 1, starts[row + 1] - 1)
            readings[place].append(
                Reading(
                    number,
                    windows[place][number],
                    acts[row],
                    kinds[row],
                    flags[row],
                    _by_clause(passage[row], keeps[words].tolist()),
                    dict(zip(shown, links[:row, row].tolist(), strict=False)),
                    notes[row],
                    titles[words],
                )
            )
    return readings


def _by_clause(line: Tokens, by_token: list[float]) -> tuple[float, ...]:
    ends = pairwise([0, *accumulate(map(len, line.clauses))])
    return tuple(sum(by_token[start:end]) / max(end - start, 1) for start, end in ends)
