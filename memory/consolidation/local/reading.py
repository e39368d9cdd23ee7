"""What the network makes of each line of a window."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory.consolidation.local.lines import Line
from memory.consolidation.local.network import Network, Outputs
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

    def link(self, other: "Reading") -> float:
        return self.links.get(other.number) or other.links.get(self.number, 0.0)


def read(network: Network, windows: Sequence[list[Line]]) -> list[list[Reading]]:
    tokens = [[line_tokens(line, network.tokenize) for line in lines] for lines in windows]
    parts = [(place, *part) for place, lines in enumerate(tokens) for part in cut_passages(lines)]
    outputs = network.run([tokens[place][shown.start : shown.stop] for place, shown, _ in parts])
    readings: list[list[Reading]] = [[] for _ in windows]
    for (place, shown, judged), output in zip(parts, outputs, strict=True):
        acts, kinds, flags, links = softmax(output.acts), softmax(output.kinds), *map(sigmoid, output[2:4])
        keeps = _clause_keeps(tokens[place][shown.start : shown.stop], output)
        for number in judged:
            row = number - shown.start
            earlier = dict(zip(shown, links[:row, row].tolist(), strict=False))
            line = windows[place][number]
            readings[place].append(
                Reading(number, line, acts[row], kinds[row], flags[row], keeps[row], earlier)
            )
    return readings


def _clause_keeps(passage: Sequence[Tokens], output: Outputs) -> list[tuple[float, ...]]:
    by_token, by_line, start = sigmoid(output.keeps).tolist(), [], 1
    for line in passage:
        means = []
        for clause in line.clauses:
            means.append(sum(by_token[start : start + len(clause)]) / max(len(clause), 1))
            start += len(clause)
        by_line.append(tuple(means))
        start += 2  # this line's end token and the next one's start token
    return by_line
