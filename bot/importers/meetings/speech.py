"""What every layout of transcript is read into, and the pieces that the layouts share."""

import re
from dataclasses import dataclass, field

UNKNOWN_SPEAKER = "Unknown speaker"
CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,7})?"
_LABELLED = re.compile(r"(?P<speaker>[^:：]{1,80})(?::(?:\s|$)|：)(?P<text>.*)")
_SENTENCE_END = re.compile(r"(?<!\.\.)[.?!。？！][\"'”’)]?$")
_MOST_WORDS_IN_A_NAME = 8


@dataclass(frozen=True, slots=True)
class Cue:
    """A stretch of one person's speech. Times are in seconds."""

    speaker: str
    text: str
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True, slots=True)
class Transcript:
    heading: list[str]  # the lines above the first cue
    cues: list[Cue]
    by_wall_clock: bool = False  # times count from midnight, not from the start of the recording
    bad_time_lines: list[int] = field(default_factory=list)


def seconds_of(clock: str) -> float:
    whole, _, fraction = clock.replace(",", ".").partition(".")
    fields = whole.split(":")
    seconds = sum(int(number) * 60**place for place, number in enumerate(reversed(fields)))
    # Teams pads nothing, so its 0:0:2.90 is 2 seconds and 90 milliseconds.
    is_unpadded = len(fields) == 3 and len(fields[0]) == 1
    return seconds + float(f"0.{fraction.zfill(3 if is_unpadded else 1)}")


def is_name(text: str) -> bool:
    return (
        0 < len(text.split()) <= _MOST_WORDS_IN_A_NAME
        and len(text) <= 80
        and not re.search(r"[?!。，？！]|^[\"{#*<]|[,;]$", text)
        and (text.startswith("+") or any(character.isalpha() for character in text))  # or a phone number
    )


def split_label(line: str) -> tuple[str, str] | None:
    """The speaker and the words of a line like "Ana: we ship on Monday"."""
    labelled = _LABELLED.match(line)
    if labelled and is_name(labelled["speaker"]):
        return labelled["speaker"].strip(), labelled["text"].strip()
    return None


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-4:]) is not None
