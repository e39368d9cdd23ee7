"""Fit the extractor's thresholds and pair weights on the held-back workspaces.

python -m training.calibrate WEIGHTS_FOLDER --meetings AMI_TRAINING_FOLDER
"""

import argparse
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, harmonic_mean

import numpy as np
from sklearn.linear_model import LogisticRegression

from memory.consolidation.interface import Candidate, Claim, Comparison, Window
from memory.consolidation.local.calibration import Calibration
from memory.consolidation.local.extractor import LocalExtractor
from memory.consolidation.local.network import NETWORK_FILE, load_network
from memory.consolidation.local.pairs import Pair, PairReader
from memory.consolidation.local.passages import Bearing
from memory.consolidation.local.verdicts import contenders
from memory.facts.vocabulary import Kind
from training.corpus import Fact, Workspace, read_corpus
from training.meetings import read_meetings
from training.split import is_held_back
from training.windows import workspace_windows

THRESHOLDS = np.arange(0.1, 0.91, 0.025)
CLEAR_PRECISION = 0.95


@dataclass(frozen=True, slots=True)
class Extracted:
    workspace: Workspace
    candidates: list[tuple[Window, Candidate]]


def extracted(extractor: LocalExtractor, workspace: Workspace) -> Extracted:
    windows = workspace_windows(workspace)
    results = zip(windows, extractor.extract(windows), strict=True)
    return Extracted(workspace, [(w, c) for w, found in results if isinstance(found, list) for c in found])


def chat_f1_at(threshold: float, extractions: Sequence[Extracted]) -> float:
    """Each labelled fact may be found once, so a duplicate counts against precision."""
    right = proposed = labelled = 0
    for extraction in extractions:
        unfound = [{*fact.states, *fact.supports} for fact in extraction.workspace.facts.values()]
        labelled += len(unfound)
        for candidate in (c for _, c in extraction.candidates if c.confidence >= threshold):
            cited = {quote.message_id for quote in candidate.evidence}
            proposed += 1
            if match := next((evidence for evidence in unfound if evidence & cited), None):
                unfound.remove(match)
                right += 1
    return 2 * right / (proposed + labelled)


def meeting_f1_at(threshold: float, extractions: Sequence[Extracted]) -> float:
    """Annotators cite utterances, which several items may share. Each counts once towards precision."""
    right, covered = [], []
    for extraction in extractions:
        facts = extraction.workspace.facts.values()
        wanted, seen = {message_id for fact in facts for message_id in fact.states}, set[int]()
        for _, candidate in extraction.candidates:
            if candidate.confidence >= threshold and candidate.kind not in (Kind.INSIGHT, Kind.FACT):
                cited = {quote.message_id for quote in candidate.evidence}
                right.append(bool(cited & wanted - seen))
                seen |= cited
        covered += [not seen.isdisjoint(fact.states) for fact in facts]
    return harmonic_mean([fmean(right or [0]), fmean(covered)])


def best_threshold(
    f1_at: Callable[[float, Sequence[Extracted]], float],
    extractions: Sequence[Extracted],
    tolerance: float,
    place: float,
) -> float:
    """`place` is from 0, the lowest threshold that scores nearly best, to 1, the highest."""
    scores = np.array([f1_at(threshold, extractions) for threshold in THRESHOLDS])
    # The curve is flat on top, so its highest point is mostly chance.
    threshold = float(np.quantile(THRESHOLDS[scores >= scores.max() - tolerance], place))
    print(f"threshold {threshold:.2f}: F1 {f1_at(threshold, extractions):.3f}")
    return round(threshold, 3)


def claims_of(extraction: Extracted, threshold: float) -> Iterator[tuple[Claim, Candidate]]:
    for number, (window, candidate) in enumerate(extraction.candidates, 1):
        stating = next(m for m in window.messages if m.id == candidate.evidence[0].message_id)
        quotes = tuple(quote.text for quote in candidate.evidence)
        said = (
            stating.said_at,
            stating.author.id,
            quotes,
            candidate.owner_id,
            candidate.confidence < threshold,
        )
        yield Claim(-number, window.channel_id, candidate.statement, candidate.kind, *said), candidate


def fact_behind(candidate: Candidate, workspace: Workspace) -> tuple[Fact | None, Bearing]:
    """The labelled fact, and how the candidate bears on an earlier claim of it."""
    for quote in candidate.evidence:
        for fact in workspace.facts.values():
            if quote.message_id in (*fact.states, *fact.supports, *fact.repeats):
                return fact, Bearing.REPEATS
            if quote.message_id in fact.done:
                return fact, Bearing.FULFILS
    return None, Bearing.UNRELATED


def labelled_pairs(
    reader: PairReader, extraction: Extracted, threshold: float
) -> Iterator[tuple[Pair, np.ndarray, Bearing]]:
    workspace = extraction.workspace
    facts = {
        claim: fact_behind(candidate, workspace) for claim, candidate in claims_of(extraction, threshold)
    }
    kept = [claim for claim in facts if not claim.is_tentative]
    pairs = reader.close_pairs(
        [Comparison(c, tuple(k for k in kept if k.said_at < c.said_at)) for c in facts]
    )
    for pair, features in zip(pairs, reader.features(pairs), strict=True):
        (old, _), (new, bearing) = facts[pair.related], facts[pair.candidate]
        if old is None:
            continue  # the labels do not say what bears on something that they left out
        if old is not new:
            bearing = Bearing.REPLACES if new and old in workspace.ancestors(new) else Bearing.UNRELATED
        yield pair, features, bearing


def clear_replacement(chances: np.ndarray, is_right: np.ndarray) -> float:
    """The lowest confidence above which 19 replacements in 20 are right."""
    order = np.argsort(-chances)
    precision = is_right[order].cumsum() / np.arange(1, len(order) + 1)
    last = np.flatnonzero(precision >= CLEAR_PRECISION).max(initial=0)
    print(f"clear above {chances[order[last]]:.2f}: {last + 1} pairs, where {is_right.sum()} truly replace")
    return round(max(float(chances[order[last]]), 0.5), 3)


def calibrate(weights: Path, chats: list[Workspace], meetings: list[Workspace]) -> None:
    version = hashlib.sha256((weights / NETWORK_FILE).read_bytes()).hexdigest()[:8]
    extractor = LocalExtractor(weights)
    extractor.calibration = Calibration(
        version=version,
        chat_threshold=THRESHOLDS[0],
        speech_threshold=THRESHOLDS[0],
        bearing_weights=[],
        clear_replacement=1,
    )
    extractions = [extracted(extractor, chat) for chat in chats]
    threshold = best_threshold(chat_f1_at, extractions, tolerance=0.015, place=0.2)
    reader = PairReader(load_network(weights))
    rows = [row for extraction in extractions for row in labelled_pairs(reader, extraction, threshold)]
    pairs = [pair for pair, _, _ in rows]
    features, bearings = np.array([row[1] for row in rows]), np.array([row[2] for row in rows])
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=2000).fit(features, bearings)
    chances = model.predict_proba(features)[:, Bearing.REPLACES]
    contending = np.array(contenders(pairs, chances))
    calibration = Calibration(
        version=version,
        chat_threshold=threshold,
        speech_threshold=best_threshold(
            meeting_f1_at, [extracted(extractor, meeting) for meeting in meetings], tolerance=0.015, place=0.6
        ),
        bearing_weights=model.coef_.astype(float).round(4).tolist(),
        clear_replacement=clear_replacement(chances[contending], bearings[contending] == Bearing.REPLACES),
    )
    (weights / "calibration.json").write_text(calibration.model_dump_json() + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--meetings", type=Path, required=True)
    arguments = parser.parse_args()
    chats, meetings = (
        list(filter(is_held_back, each)) for each in (read_corpus(), read_meetings(arguments.meetings))
    )
    calibrate(arguments.weights, chats, meetings)


if __name__ == "__main__":
    main()
