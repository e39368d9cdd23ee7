"""Finds where a meeting's chair opens each item, and what they call it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from memory.briefs.phrases import sentences_of, subjects_of
from memory.diary.reads import Message

MIN_ITEMS = 2
TITLE_WORDS = 9

_OPENS = re.compile(
    r"\b(?:first|second|next|last|final|another|one more),? (?:\w+ ){0,2}?"
    r"(?:items?|topic|point|thing|section|up)\b"
    r"|\bnext (?:one,? )?(?:we have|on (?:the|my) (?:agenda|list))"
    r"|\b(?:moving on|(?:let's|let us|we'll|we can|we now) (?:go ahead and |just |now )*"
    r"(?:move on|move|turn|jump|hop|switch|circle back|get started|start off|start|begin))"
    r",? (?:to|into|onto|with)\b"
    r"|\bwant(?:ed|s) to (?:talk about|discuss|bring up|present)\b"
    r"|下一[个项](?:议题|话题|议程)是?|第[一二三四五]个(?:议题|话题)是?|接下来(?:我们)?(?:讨论|聊|说|看)(?:一下)?",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    r"\b(?:before we|any(?:thing|one)? (?:else|other)|was (?:also )?the last)\b", re.IGNORECASE
)
_LEAD_IN = re.compile(
    r"(?:\W|\b(?:(?:on|of) (?:the|my|our) (?:\w+ )?(?:agenda|list)|(?:i|we) (?:had|have)|here|today"
    r"|is|was|then|relat(?:ing|ed) to|about|regarding"
    r"|gonna be|going to be|for|getting|an?|the|this|our|so|yeah|like|just|also|u[hm]+)\b)*",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"[,，…?？:;。]|\.(?: |$)| (?:and|so|which|that|but|because|from|before|then|is|with$)\b")
_CLAUSE = re.compile(r"\b(?:i|we|you|it|something|next (?:week|time|call))\b", re.IGNORECASE)


def agenda_of(turns: Sequence[Message]) -> dict[int, str]:
    """Each item's title, by the place of the turn that opens it. It is empty where the chair gave none."""
    names = {stem for author in {turn.author for turn in turns} for stem in subjects_of(author)}
    titles = {
        place: title for place, turn in enumerate(turns) if (title := _title_in(turn.text, names)) is not None
    }
    announced = Counter(turns[place].author_id for place in titles)
    # A presenter says "the next thing" too, but only the chair keeps taking the floor.
    floors = Counter(author_id for author_id, _ in groupby(turn.author_id for turn in turns))
    chairs = [author_id for author_id, count in announced.items() if count >= MIN_ITEMS]
    chair = max(chairs, key=floors.__getitem__, default=None)
    return {place: title for place, title in titles.items() if turns[place].author_id == chair}


def opens_an_item(sentence: str) -> bool:
    return bool(_OPENS.search(sentence)) and not _CLOSES.search(sentence)


def _title_in(text: str, names: set[str]) -> str | None:
    titles = [_title_of(sentence, names) for sentence in sentences_of(text) if opens_an_item(sentence)]
    return next(filter(None, reversed(titles)), "") if titles else None


def _title_of(sentence: str, names: set[str]) -> str:
    rest = _OPENS.split(sentence)[-1]
    lead_in = _LEAD_IN.match(rest)
    title = _ASIDE.split(" " + rest[lead_in.end() if lead_in else 0 :])[0].strip()
    is_noun = len(title.split()) <= TITLE_WORDS and not _CLAUSE.search(title)
    return title if is_noun and subjects_of(title) - names - {"agenda"} else ""
