"""What the ranking knows of a possible answer: its match, its evidence's, its chain's, and its rivals."""

import re

import numpy as np

from memory.facts.vocabulary import Kind
from memory.index.resident import ResidentIndex, Scores
from memory.odds import sigmoid, softmax
from memory.recall import cues
from memory.recall.matching import Matrix, Words, closeness
from memory.recall.message_features import Named, question_features
from memory.recall.network import Features
from memory.recall.options import Option, Options
from memory.recall.phrasing import Intent
from memory.recall.rivals import Rivals
from memory.recall.search import Search

_CUES = {"reason": cues.REASON, "number": cues.NUMBER, "money": cues.MONEY, "time": cues.TIME}
_ASKS_PRICE = re.compile(r"how much|price|cost|fee|rate|charge|pay|budget|多少钱|价|费")


class _Matched:
    """The question, held against several rows for each option. Each option gets its best."""

    def __init__(self, search: Search, index: ResidentIndex, groups: list[list[int]]) -> None:
        ids = [id_ for group in groups for id_ in group]
        rows = index.rows_of(ids)
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])[rows >= 0]
        self._belongs = owners == np.arange(len(groups))[:, None]
        matches = search.probe.match(Words(index, rows[rows >= 0]))
        self.soft = self._best(matches.soft)
        self.whole, self.subject, self.gist, self.phrase, self.focus, self.names = self._best(
            np.stack(
                [matches.whole, matches.subject, matches.gist, matches.phrase, matches.focus, matches.names]
            )
        )

    def _best(self, values: Matrix) -> Matrix:
        return np.asarray((values[:, None, :] * self._belongs).max(axis=2, initial=0))


class AnswerFeatures:
    def __init__(self, search: Search, options: Options, baseline: float) -> None:
        self._search, self._probe, self._options, self._all = search, search.probe, options, options.all
        self._baseline = baseline
        self._is_fact = np.array([option.fact is not None for option in self._all])
        facts, messages = search.facts.index, search.messages.index
        self._stated = _Matched(search, facts, [[o.fact.id] if o.fact else [] for o in self._all])
        self._earlier = _Matched(search, facts, [_chain_of(option) for option in self._all])
        self._said = _Matched(search, messages, [[m.id for m in o.messages[:6]] for o in self._all])
        self._beside = _Matched(search, messages, [options.neighbours(option) for option in self._all])
        self._soft = np.maximum(self._stated.soft, self._said.soft)
        self._chain_soft = np.maximum(self._soft, self._earlier.soft)
        self._own = self._meaning(np.where(self._is_fact, self._stated.subject, self._said.subject))
        self._chain = np.maximum(self._own, self._meaning(self._earlier.subject))
        self._cover = self._probe.weights @ self._chain_soft**2
        self._evidence = np.array([self._chance(option) for option in self._all], dtype=np.float32)
        earlier = [sum(options.earlier_chances(o.fact)) if o.fact else 0 for o in self._all]
        self._support = np.log(self._evidence + np.array(earlier, dtype=np.float32) + 1e-4)
        self._promise = 5 * self._chain + 3 * self._cover + 0.6 * self._support

    def all(self) -> Features:
        groups = (self._fit(), self._terms(), self._nature(), self._cues(), self._tones())
        return dict(question_features(self._probe)) | {name: value for g in groups for name, value in g}

    def _fit(self) -> Named:
        stated, said = self._stated, self._said
        signals = {
            "meaning": self._own,
            "chain_meaning": self._chain,
            "whole": self._meaning(np.maximum(stated.whole, said.whole)),
            "cover": self._probe.weights @ self._soft**2,
            "chain_cover": self._cover,
            "gist": np.maximum(np.maximum(stated.gist, said.gist), self._earlier.gist),
            "wide_cover": self._probe.weights @ np.maximum(self._chain_soft, self._beside.soft) ** 2,
            "support": self._support,
            "promise": self._promise,
        }
        for name, values in signals.items():
            yield name, values
            yield f"{name}_gap", values - values.max()
        yield "beside_meaning", self._meaning(self._beside.subject)
        yield "scope", np.log(min(len(self._search.messages.rows), 200))
        yield "said_meaning", self._meaning(said.subject)
        yield "earlier_whole", np.maximum(self._meaning(self._earlier.whole), 0)
        yield "evidence", np.log(self._evidence + 1e-4)
        yield "phrase", np.maximum(np.maximum(stated.phrase, said.phrase), self._earlier.phrase)
        yield "focus", np.where(self._is_fact, stated.focus, said.focus)
        yield "has_name", np.maximum(stated.names, said.names)
        yield "share", softmax(self._promise)
        yield "fact_promise_gap", self._promise - self._promise.max(where=self._is_fact, initial=0)

    def _terms(self) -> Named:
        """A question about something never discussed matches in all but one word."""
        probe, soft = self._probe, self._chain_soft
        is_seen = np.array([len(term.match.rows) > 0 for term in probe.terms], dtype=np.float32)
        missing = probe.weights[:, None] * (1 - soft)
        yield "exact", probe.rarities @ (soft >= 1)
        yield "exact_count", np.log1p((soft >= 1).sum(axis=0))
        yield "loose", probe.weights @ soft
        yield "worst_gap", missing.max(axis=0, initial=0)
        yield "worst_word", soft.min(axis=0, initial=1)
        yield "missing_seen", is_seen @ missing
        yield "absent", probe.weights @ (soft < 0.25)
        yield "best_word", (probe.weights[:, None] * soft**2).max(axis=0, initial=0)
        yield "last_word", soft[-1] if len(soft) else 0
        yield "nearest", probe.weights @ (soft / np.maximum(soft.max(axis=1, keepdims=True), 0.3)) ** 3
        # A word that every option has tells them apart no better than none.
        yield "distinct", probe.weights @ (soft**2 / np.maximum((soft**2).sum(axis=1, keepdims=True), 1))

    def _nature(self) -> Named:
        facts, recoded = [option.fact for option in self._all], self._probe.recoded
        yield from ((f"is_{kind}", [bool(f and f.kind is kind) for f in facts]) for kind in Kind)
        yield "is_quotation", ~self._is_fact
        yield "strength", [fact.strength if fact else 0 for fact in facts]
        yield "evidence_count", np.log1p([min(len(option.messages), 5) for option in self._all])
        yield "has_replaced", [bool(fact and fact.standing.replaces) for fact in facts]
        yield "is_disputed", [bool(fact and fact.standing.disputes) for fact in facts]
        yield "is_unread", [not option.fact and option.stating.is_pending for option in self._all]
        yield "is_automatic", [option.stating.is_automatic for option in self._all]
        yield "length", np.log1p([min(len(option.text.encode()), 400) for option in self._all])
        people = [(o.stating.author_id, o.fact.owner_id if o.fact else None) for o in self._all]
        yield "speaker", [max(recoded.speakers.get(id_ or 0, 0) for id_ in ids) for ids in people]
        yield (
            "in_period",
            closeness(np.array([o.stating.said_at.timestamp() for o in self._all]), recoded.period, days=3),
        )
        yield "owner_for_who", [bool(f and f.owner and recoded.intent is Intent.WHO) for f in facts]
        is_why = recoded.intent is Intent.WHY
        yield "insight_for_why", [bool(fact and fact.kind is Kind.INSIGHT and is_why) for fact in facts]

    def _cues(self) -> Named:
        texts, recoded = [option.text for option in self._all], self._probe.recoded
        has = {name: np.array([cues.has_cue(cue, text) for text in texts]) for name, cue in _CUES.items()}
        yield from ((f"says_{name}", values) for name, values in has.items())
        wanted = {Intent.WHY: "reason", Intent.WHEN: "time", Intent.AMOUNT: "number"}.get(recoded.intent)
        yield "has_wanted", 2.0 * has[wanted] - 1 if wanted else 0
        yield "has_price", cues.has_cue(_ASKS_PRICE, recoded.text) * (1.0 * has["money"] + has["number"] - 1)

    def _tones(self) -> Named:
        tones = [cues.tone_of(option.stating.text) for option in self._all]
        settles, changes = np.array([(tone.settles, tone.changes) for tone in tones], dtype=np.float32).T
        yield "settles", settles
        yield "quotation_settles", settles * ~self._is_fact
        yield "changes", changes
        yield "confirmed", [cues.tone_of(o.reply.text).confirms if o.reply else 0 for o in self._all]
        yield "has_reply", [option.reply is not None for option in self._all]
        settling, changing = sigmoid(settles), sigmoid(changes)
        yield from Rivals(
            self._search, self._all, self._baseline, self._promise, settling, changing
        ).features()

    def _chance(self, option: Option) -> float:
        return sum(self._options.chance_of.get(id_, 0) for id_ in {m.id for m in option.messages})

    def _meaning(self, cosines: Scores) -> Scores:
        return (cosines - self._baseline) / (1 - self._baseline)


def _chain_of(option: Option) -> list[int]:
    standing = option.fact.standing if option.fact else None
    return [*standing.replaces[:4], *standing.repeats[:4]] if standing else []
