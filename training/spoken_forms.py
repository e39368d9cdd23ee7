"""Fit the regressions behind `memory.consolidation.local.spoken_forms`.

python -m training.spoken_forms WEIGHTS_FOLDER --meetings AMI_TRAINING_FOLDER --calls ZOOM_FOLDER
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from memory.consolidation.local.lines import window_lines
from memory.consolidation.local.passages import Note
from memory.consolidation.local.spoken_forms import FORMS_FILE, spoken_grams
from training.call_examples import notes_of, states_share
from training.calls import CALLS_FOLDER, Call, read_call, read_recordings
from training.corpus import Workspace
from training.labels import UNKNOWN
from training.meetings import read_meetings
from training.phrase_weights import Case, save_fitted
from training.split import is_held_back
from training.windows import workspace_windows

STATES = len(Note)  # the last regression
WRITTEN_WEIGHT, MEETING_WEIGHT = 0.4, 0.2  # against a real call's sentence
MIN_CALLS = 4  # rarer phrases are one call's subject
PENALTY = 0.1


def fit_forms(
    weights: Path, written: Sequence[Call], real: Sequence[Call], meetings: Sequence[Workspace]
) -> None:
    talks = [list(_call_cases(call, WRITTEN_WEIGHT)) for call in written]
    talks += [list(_call_cases(call, 1)) for call in real] + [list(_meeting_cases(one)) for one in meetings]
    spread = Counter(gram for talk in talks for gram in set().union(*(case.grams for _, case in talk)))
    tasks = [[case for talk in talks for its, case in talk if its == task] for task in range(STATES + 1)]
    vocabulary = sorted(gram for gram, calls in spread.items() if calls >= MIN_CALLS)
    save_fitted(weights / FORMS_FILE, tasks, vocabulary, PENALTY)


def _call_cases(call: Call, weight: float) -> Iterator[tuple[int, Case]]:
    lines = window_lines(call.window)
    for line, grams in zip(lines, spoken_grams(lines, call.window.chair_id), strict=True):
        labels = [labelling[line.message.id] for labelling in call.labellings]
        for task, answers in enumerate(
            zip(*([*notes_of(one), states_share(one)] for one in labels), strict=True)
        ):
            if UNKNOWN not in answers:
                yield task, Case(grams, fmean(answers), weight)


def _meeting_cases(meeting: Workspace) -> Iterator[tuple[int, Case]]:
    stating = {message_id for fact in meeting.facts.values() for message_id in fact.states}
    for window in workspace_windows(meeting):
        lines = window_lines(window)
        for line, grams in zip(lines, spoken_grams(lines, window.chair_id), strict=True):
            if not line.message.is_context:
                yield STATES, Case(grams, line.message.id in stating, MEETING_WEIGHT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--meetings", type=Path, required=True)
    parser.add_argument("--calls", type=Path, required=True)
    arguments = parser.parse_args()
    written, real = (
        [call for call in calls if not call.is_held_back]
        for calls in (map(read_call, sorted(CALLS_FOLDER.glob("*.txt"))), read_recordings(arguments.calls))
    )
    meetings = [meeting for meeting in read_meetings(arguments.meetings) if not is_held_back(meeting)]
    fit_forms(arguments.weights, written, real, meetings)


if __name__ == "__main__":
    main()
