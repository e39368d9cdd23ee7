"""The one tokeniser for BM25: English stems, and single characters and bigrams for CJK."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Iterable

import numpy as np
import Stemmer
from numpy.typing import NDArray

Terms = NDArray[np.uint32]

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"([{CJK}]+)|(\d+(?:\.\d+)*|[^\W\d_{CJK}]+(?:'[a-z]+)?(?:\d+|\+\+|#)?)")
_ACCENTS = re.compile("[\u0300-\u036f]")

STOP_WORDS = frozenset(
    """a about all also am an and any are as at be been being but by can could did do does doing for from
    had has have he her here hers him his how i i'd i'll i'm i've if in into is it it's its just me my
    of on or our ours she should so than that that's the their them then there these they this those
    to too uh um us very was we we'll we're we've were what what's when where which who who's whom why
    will with would you you're your 的 了 是 在 吗 呢 吧 啊 我 你 们 我们 什么 怎么""".split()  # noqa: SIM905
)

_per_thread = threading.local()  # a stemmer is not thread-safe


def words_of(text: str) -> list[str]:
    """Lower case, without accents or stop words."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold().replace("’", "'")))
    words: list[str] = []
    for run, word in _RUN.findall(unicodedata.normalize("NFC", plain)):
        words += [*run, *(run[i : i + 2] for i in range(len(run) - 1))] if run else [word]
    return [word for word in words if word not in STOP_WORDS]


def stems_of(text: str) -> list[str]:
    return stem(words_of(text))


def stem(words: list[str]) -> list[str]:
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english")
    return list(_per_thread.stemmer.stemWords(words))


def hash_stems(stems: Iterable[str]) -> Terms:
    return np.array([zlib.crc32(one.encode()) for one in stems], dtype="<u4")


def terms_of(text: str) -> Terms:
    return hash_stems(stems_of(text))
