"""Turn a workspace's facts into what the network should say of each line and clause."""

from collections import defaultdict
from dataclasses import dataclass, field

from memory.consolidation.local.clauses import content_words
from memory.consolidation.local.lines import Line
from memory.consolidation.local.passages import KINDS, Act, Flag, Note
from memory.facts.vocabulary import Kind
from training.corpus import Fact, Workspace

UNKNOWN = -100


@dataclass(slots=True)
class LineLabel:
    keeps: list[float]  # for each clause
    act: int = Act.CHATTER
    kind: int = UNKNOWN
    flags: list[float] = field(default_factory=lambda: [UNKNOWN] * len(Flag))
    facts: set[str] = field(default_factory=set)
    notes: list[float] = field(default_factory=lambda: [UNKNOWN] * len(Note))
    titles: list[bool] = field(default_factory=list)  # for each token, where known


def label_lines(workspace: Workspace, lines: list[Line]) -> list[LineLabel]:
    labels = [LineLabel([UNKNOWN] * len(line.clauses)) for line in lines]
    parts = defaultdict(list)
    for number, line in enumerate(lines):
        parts[line.message.id].append(number)
        if workspace.messages[line.message.id].trap:
            labels[number].act = Act.MISLEADS

    def best_part(fact: Fact, message_id: int) -> int:
        return max(parts[message_id], key=lambda number: _relevance(fact, lines[number].text))

    for fact in workspace.facts.values():
        stating = [best_part(fact, message_id) for message_id in fact.states if message_id in parts]
        evidence = [
            number
            for message_id in (*fact.states, *fact.supports)
            for number in parts.get(message_id, ())
            if number == best_part(fact, message_id) or _relevance(fact, lines[number].text) > 1
        ]
        if not stating:
            # What settles it is out of view, so nothing can be asked of these lines.
            for number in (n for n in evidence if labels[n].act == Act.CHATTER):
                labels[number].act = UNKNOWN
            evidence = []
        for number in evidence:
            _mark_evidence(labels[number], fact, lines[number], is_stating=number in stating)
        if stating:
            _mark_keeps(fact, [(lines[n], labels[n]) for n in dict.fromkeys(stating + evidence)])
        for act, message_ids in ((Act.REPEATS, fact.repeats), (Act.REPORTS_DONE, fact.done)):
            for number in (best_part(fact, message_id) for message_id in message_ids if message_id in parts):
                if labels[number].act != Act.STATES:
                    labels[number].act = act
    return labels


def named_terms(fact: Fact, text: str) -> set[int]:
    return {number for number, group in enumerate(fact.terms) if any(term in text.lower() for term in group)}


def _relevance(fact: Fact, text: str) -> int:
    return len(content_words(text) & content_words(fact.statement)) + 2 * len(named_terms(fact, text))


def _mark_evidence(label: LineLabel, fact: Fact, line: Line, *, is_stating: bool) -> None:
    if is_stating:
        label.flags[Flag.HOLDS_SEVERAL_FACTS] = label.act == Act.STATES
        label.flags[Flag.CHANGES_SOMETHING] = fact.replaces is not None
        label.act, label.kind = Act.STATES, KINDS.index(fact.kind)
    elif label.act != Act.STATES:
        label.act = Act.SUPPORTS
    if fact.kind is Kind.COMMITMENT and fact.owner:
        label.flags[Flag.SAID_BY_OWNER] = line.message.author.handle == fact.owner
    label.facts.add(fact.id)


def _mark_keeps(fact: Fact, evidence: list[tuple[Line, LineLabel]]) -> None:
    """Keep what the stating line shares with the written statement, then what other lines add to it."""
    words, terms = content_words(fact.statement), set(range(len(fact.terms)))
    others = []
    for place, (line, label) in enumerate(evidence):
        for number, clause in enumerate(line.clauses):
            if place == 0 and (_relevance(fact, clause) or not _relevance(fact, line.text)):
                label.keeps[number] = 1
                words, terms = words - content_words(clause), terms - named_terms(fact, clause)
            else:
                label.keeps[number] = max(label.keeps[number], 0)
                others.append((clause, label, number))
    for clause, label, number in sorted(others, key=lambda other: -_relevance(fact, other[0])):
        if named_terms(fact, clause) & terms or len(content_words(clause) & words) > 1:
            label.keeps[number] = 1
            words, terms = words - content_words(clause), terms - named_terms(fact, clause)
