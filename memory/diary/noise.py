"""The noise gate's test for one message. Noise stays searchable, and can still count as assent."""

import re

_NOT_WORDS = re.compile(r":[\w+-]{1,50}:|https?://\S+|@\S+")
_WORD = re.compile(r"[^\W_]+")
_CHATTER = re.compile(
    r"(?:ha|he)+h?|lo+l|lmao|hi|hey|hello|morning|good|night|bye|all|everyone|thanks?|you|thx|ty|np|nice|cool"
    r"|wow|brb|back|lunch|welcome|congrats|[哈呵嘿嗯哦啊]+|早上?好?|谢谢|晚安|辛苦了"
)


def is_chatter(text: str) -> bool:
    words = _WORD.findall(_NOT_WORDS.sub(" ", text.lower()))
    return all(_CHATTER.fullmatch(word) for word in words)
