"""Takes the stumbles of speech, and the faults of captions, out of a sentence. When in doubt, words stay."""

import re

_FILLER = r"(?:like|yeah|you know|i mean|basically|essentially|okay)"
_NEW_CLAUSE = (
    r"(?:and|but|so|or|because|since|as|if|when|which|what|how|then|though|however|again|please"
    r"|i|we|you|it|they|that|there|let's)\b"
)
_NEEDS_MORE = r"(?:with|about|for|to|into|from|by|some|is|are|was|be|been|would|can|could|should|will|just)"
# "We use Redis, Redis is faster" and "fifty fifty" are no stammers, so one word alone must be one of these.
_STAMMERED = rf"(?:{_NEEDS_MORE}|the|an?|of|and|but|so|if|i|we|they|this|(?:i|we|it|that|there|let)'\w+)"
_REPAIRS = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in (
        (r"(?<=\w\w)(?<!\betc)(?<!\bvs)\. (?=(?-i:[a-z]))", ", "),  # a pause, taken for the end
        (r",? ?(?<!\d )(?<![\w-])(?-i:[Uu]h+|[Uu]m+|[Ee]rm|[Mm]m-hmm|[Hh]mm+)(?![\w-]| \d),?", ""),
        (rf"(?<=\w\w\w\w),(?: {_FILLER}[,…])+(?= {_NEW_CLAUSE})", ","),
        (rf"(?:^|,|(?<=…)|(?<=\bthen)|(?<=\band)|(?<=\bbut)|(?<=\bso))(?: ?\b{_FILLER}[,…])+", ""),
        (
            rf"(?<![\w'’])((?:[a-z']+ ){{1,3}}[a-z']+|{_STAMMERED})(?:[,…]? \1\b(?!'))+",
            r"\1",
        ),
        (r"(?<![\w'’])(?-i:([b-hj-z]|th|wh|sh) (?=\1))", ""),  # "b battery"
        (r"\b(and|but|so|or|then|that|because)… ", r"\1 "),
        (rf"\b(the|of|{_NEEDS_MORE})… (?!{_NEW_CLAUSE})", r"\1 "),
        (r"\b(?-i:(the|an?|our|my|their|and|but)),", r"\1"),
        (rf"(?<!sort )(?<!kind )\b(of|on|in|{_NEEDS_MORE}),(?! {_NEW_CLAUSE})", r"\1"),
        (r"(?:[,.…] (?:so|then|like)|[,.…]? (?:and|but|yeah))+[ ,.…]*$", ""),
    )
]
# A caption that starts in the middle of a sentence still starts with a capital.
_STRAY_CAPITAL = re.compile(
    r"(?<=[\w,…] )(?:The|An|And|But|So|Or|If|To|For|From|In|On|Of|With|By|As|At|That|This|There|Then|We"
    r"|You|It|They|Let|Is|Are|Be|Have|Just|Maybe|Some|Which|When|What|Because|Until|Yes|Not|Also)"
    r"(?=[ ',](?![A-Z]))"
)


def fluent(text: str) -> str:
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return _STRAY_CAPITAL.sub(lambda word: word[0].lower(), text).lstrip(" ,.…").rstrip(" ,…")
