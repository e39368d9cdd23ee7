"""How well a spoken sentence reads on its own."""

import re

COMFORTABLE_CHARS = range(50, 231)
KEPT_PER_FLAW = 0.6

_PREAMBLE = re.compile(
    r"(?:(?:and|but|also|yeah|ok|okay|alright|um+|uh+|basically),? |(?:so|then|well|yes|right|like), )+", re.I
)
_STUMBLE = re.compile(
    r"…|\b(?:uh+|um+|you know|i mean|kind of|sort of|yeah|(\w+),? \1)\b|\blike,"
    r"|\. (?-i:[a-z])|\b(?:the|a|an|to|of|for|some),",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(r"(?:it|that|they|these|those|which|or|because|if|no)\b", re.IGNORECASE)


def without_preamble(sentence: str) -> str:
    """Still an exact quote."""
    preamble = _PREAMBLE.match(sentence)
    return sentence[preamble.end() :] if preamble else sentence


def fluency(sentence: str) -> float:
    """1 for a sentence with no flaw."""
    flaws = len(_STUMBLE.findall(sentence)) + (len(sentence) not in COMFORTABLE_CHARS)
    flaws += 2 * (not sentence.endswith((".", "!", "。", "！"))) + bool(_LEANS_ON_CONTEXT.match(sentence))
    return KEPT_PER_FLAW**flaws
