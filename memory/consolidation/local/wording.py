"""Small repairs that make chat read as a record. They drop or swap words and never add a claim."""

import re
from itertools import chain, repeat

from memory.consolidation.local.clauses import HAN, is_chinese
from memory.consolidation.local.disfluency import fluent

_OPENERS = re.compile(
    r"^(?:(?:ok(?:ay)?|so|and|also|but|btw|fyi|oh|ah|hm+|yeah|yep|yup|anyways?|alright|hey|ugh|psa|ps"
    r"|basically|separately|actually|heads up|for the record|just so you know|quick (?:q|question|one)"
    r"|while (?:i|we|you)\W?(?:m|re) (?:here|at it))\b(?![-'’])(?! (?:far|long|many|much|that)\b)[\s,.:!—-]*"
    r"|(?:right|well|fine|fair|sure|cool|great|good|look|then|again|agreed|reminder|update|note|question)[,.:!]\s+"
    r"|(?:好的?|行吧?|嗯+|哦|对了?|那个|可以|问一?下|(?:提醒|同步|顺便说|说)一下|还有)[，。：！,\s]+"
    r"|另外[，\s]*|那就|那(?=[，我你]))+",
    re.I,
)
_CLOSERS = re.compile(
    r"(?:[\s,]+(?:btw|fyi|lol|tbh|haha+|pls|thanks|thx|:[a-z_+][\w+-]*:))+[.!]*$|(?:哈+|啦)[。！]?$", re.I
)
_QUESTION = re.compile(
    r"^(?:who|what|when|where|which|why|how)\b"
    r"|^(?:do|does|did|are|is|can|could|should|shall|will) (?:we|i|you|it|the|they|there|anyone)\b"
    r"|[吗呢不]$|多少|多久|几[个点天号]|哪[个里天家]|怎么[办弄算]|^谁|啥|能不能|要不要",
    re.I,
)
_CHINESE_PAUSE = re.compile(rf"(?<=[{HAN}])(?<!\d[{HAN}]) (?=[{HAN}])")
_FIRST_PERSON = (
    (r"i(?:['’]ll| will| shall)|^ill|i['’]?m (?:gonna|going to)|i am going to", "{} will"),
    (r"i['’]?m|i am", "{} is"),
    (r"i(?:['’]ve| have)", "{} has"),
    (r"i['’]d", "{} would"),
    (r"i(?= (?:can|must|could|should|was|had|did|[a-z]{3,}ed)\b)", "{}"),
    (r"my(?= )|(?<=['’]s )mine|(?<= is )mine|(?<= are )mine", "{}'s"),
    (r"(?<=\b(?:to|on|by) )me|(?<=\bwith )me|(?<=\bthrough )me", "{}"),
    *(
        (f"i {verb}", f"{{}} {verb}s")
        for verb in ("own", "run", "handle", "take", "keep", "manage", "maintain")
    ),
)
_PROMISES = re.compile(r"\bi(?: (can)|['’]ll| will|['’]m (?:gonna|going to))(?![\w'’])", re.I)
_SENTENCE_START = re.compile(
    r"(?:^|(?<=[.!?] )(?<![a-z]\.[a-z]\. ))[a-z](?=[a-z'’]*(?:[ ,]|[.?!:](?: |$)))|\bi(?=[ '’])"
)


def tidied(text: str, *, is_speech: bool) -> str:
    text = " ".join(text.split())
    if is_speech:
        text = fluent(text)
    text = _CLOSERS.sub("", _OPENERS.sub("", text))
    return _CHINESE_PAUSE.sub("，", text).strip(" ,;:，；：-–—")


def as_quoted_speech(text: str) -> str:
    breaks_off = "…" if text[-1].isalnum() else ""
    return as_sentence((tidied(text, is_speech=True) or text) + breaks_off, is_chinese(text), asks=False)


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def in_third_person(text: str, speaker: str) -> str:
    """Questions and quoted words keep their "I"."""
    if text.endswith(("?", "？")) or re.search('["“「]', text):
        return text
    if is_chinese(text):
        return re.sub("(?<![自忘])我(?![们司方国觉看想感])", lambda _: speaker, text, count=1)
    names = chain([speaker], repeat(speaker if speaker.startswith("Speaker") else speaker.partition(" ")[0]))
    pattern = "|".join(rf"\b({words})\b" for words, _ in _FIRST_PERSON)
    return re.sub(
        pattern, lambda m: _FIRST_PERSON[(m.lastindex or 1) - 1][1].format(next(names)), text, flags=re.I
    )


def with_promiser(text: str, speaker: str) -> str:
    """Speech says "I" at every breath, so only the one that promises is named."""
    if is_chinese(text):
        return in_third_person(text, speaker)
    return _PROMISES.sub(lambda promise: f"{speaker} {promise[1] or 'will'}", text, count=1)


def as_sentence(text: str, chinese: bool, *, asks: bool) -> str:
    if not re.search(r"[.!?…。！？][\"”)]?$|://\S+$", text):
        text += ("？" if asks else "。") if chinese else ("?" if asks else ".")
    # Only plain words are capitalised: `retry_limit` and iOS are spelt as they are.
    return text if chinese else _SENTENCE_START.sub(lambda letter: letter[0].upper(), text)
