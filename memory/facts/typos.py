"""Tells a spelling correction from a change of meaning. In doubt it is a change of meaning."""

import re

from rapidfuzz.distance import DamerauLevenshtein
from sqlalchemy import Connection, select

from memory.access.tables import people
from memory.facts.tables import Use, wordings

MAX_WORDS_CORRECTED = 3
MIN_WORD_LENGTH = 4

_TOKEN = re.compile(r"[\w'’]+|[^\w\s]")
_CARRIES_MEANING = re.compile(
    r"no|not|none|nor|never|neither|nobody|nothing|cannot|without|\w+n['’]?t"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|half|once|twice"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mbt]r?illion"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|june|july|march|more|most|less|least|last"
)


def only_respells(connection: Connection, fact_id: int, statement: str) -> bool:
    """Compares with every earlier spelling, so that small steps cannot add up to another meaning."""
    names = _names(connection)
    spellings = connection.scalars(select(wordings.c.text).filter_by(fact_id=fact_id, use=Use.STATEMENT))
    return all(is_typo_fix(earlier, statement, names) for earlier in spellings.all())


def says_the_same(connection: Connection, before: str, after: str) -> bool:
    """For an edited message, in which commas and closing marks come and go."""
    before, after = (re.sub(r"[,.!]+(?!\S)", "", text) for text in (before, after))
    return is_typo_fix(before, after) and is_typo_fix(before, after, _names(connection))


def is_typo_fix(before: str, after: str, names: frozenset[str] = frozenset()) -> bool:
    """`names` are the lower-case names of people, who may be written without a capital."""
    old_tokens, new_tokens = _TOKEN.findall(before.rstrip(". ")), _TOKEN.findall(after.rstrip(". "))
    if len(old_tokens) != len(new_tokens):
        return False
    changed = [
        (old, new) for old, new in zip(old_tokens, new_tokens, strict=True) if old.lower() != new.lower()
    ]
    return len(changed) <= MAX_WORDS_CORRECTED and all(_is_respelt(old, new, names) for old, new in changed)


def _names(connection: Connection) -> frozenset[str]:
    everyone = connection.execute(select(people.c.handle, people.c.name))
    return frozenset(word for person in everyone for word in " ".join(person).lower().split())


def _is_respelt(old: str, new: str, names: frozenset[str]) -> bool:
    for word in (old, new):
        is_plain = word.isascii() and word.isalpha() and word.islower() and len(word) >= MIN_WORD_LENGTH
        if not is_plain or word in names or _CARRIES_MEANING.fullmatch(word):
            return False
    # Another first letter makes another word ("east", "fast"), or its opposite ("typical", "atypical").
    return old[0] == new[0] and DamerauLevenshtein.distance(old, new) == 1
