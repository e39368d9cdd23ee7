"""Checks a model's words against what they cite."""

import re
from collections.abc import Iterable

_NUMBER = re.compile(r"\d+(?:\.\d+)*")


def adds_no_number(text: str, sources: Iterable[str]) -> bool:
    return _numbers(text) <= _numbers(" ".join(sources))


def _numbers(text: str) -> set[str]:
    return {number.lstrip("0") for number in _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))}
