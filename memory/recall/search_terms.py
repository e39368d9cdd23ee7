"""The words to search for, each with its other spellings and its weight."""

from dataclasses import dataclass
from string import ascii_lowercase

from memory.index.bm25 import TermMatch
from memory.index.terms import hash_stems, stem, terms_of, words_of
from memory.index.word_vectors import word_vectors
from memory.recall.recode import Recoded
from memory.recall.screen import SearchScope

MAX_TERMS = 32
MAX_CORRECTIONS = 4
TYPO_LENGTHS = range(5, 20)
BACKGROUND_WEIGHT = 0.6
CHARACTER_WEIGHT = 0.5  # a Chinese character also counts in its bigrams


@dataclass(frozen=True, slots=True)
class SearchTerm:
    word: str
    spellings: tuple[int, ...]  # its own term first, then its aliases'
    match: TermMatch  # among the messages
    weight: float


def search_terms(recoded: Recoded, scope: SearchScope) -> list[SearchTerm]:
    """In the order asked. A very long question keeps its weightiest words."""
    own = words_of(recoded.subject) or ([] if recoded.background else words_of(recoded.names or recoded.text))
    shares = dict.fromkeys(own, 1.0)
    shares |= {word: BACKGROUND_WEIGHT for word in words_of(recoded.background) if word not in shares}
    terms: dict[int, SearchTerm] = {}
    corrections = 0
    for word, share in list(shares.items())[: 4 * MAX_TERMS]:
        hashed = hash_stems(stem([word]))
        term, match = int(hashed[0]), scope.bm25.match(int(hashed[0]))
        if not (len(match.rows) or word_vectors().places_of(hashed)[0] or word in recoded.aliases):
            if not word.isascii() and len(word) == 2:
                continue  # the end of one Chinese word and the start of the next
            if word.isalpha() and len(word) in TYPO_LENGTHS and corrections < MAX_CORRECTIONS:
                corrections += 1
                word, term, match = _corrected(word, scope) or (word, term, match)
        salience = float(word_vectors().salience[word_vectors().places_of(hash_stems(stem([word])))[0]])
        weight = share * match.rarity * salience * (1 if word.isascii() or word[1:] else CHARACTER_WEIGHT)
        spellings = (term, *terms_of(recoded.aliases.get(word, "")).tolist())
        terms.setdefault(term, SearchTerm(word, spellings, match, weight))
    kept = sorted(terms, key=lambda term: -terms[term].weight)[:MAX_TERMS]
    return [found for term, found in terms.items() if term in kept]


def _corrected(word: str, scope: SearchScope) -> tuple[str, int, TermMatch] | None:
    """The commonest word in scope that is one slip away. The index has only hashes, so each is tried."""
    splits = [(word[:cut], word[cut:]) for cut in range(1, len(word) + 1)]
    slips = {head + tail[1:] for head, tail in splits}
    slips |= {head + tail[1::-1] + tail[2:] for head, tail in splits}
    slips |= {head + new + tail[cut:] for head, tail in splits for new in ascii_lowercase for cut in (0, 1)}
    words = sorted(slips, key=lambda slip: (-len(slip), slip))
    terms = hash_stems(stem(words))
    known = {int(terms[place]): words[place] for place in scope.index.postings.occur(terms).nonzero()[0]}
    matches = [(slip, term, scope.bm25.match(term)) for term, slip in known.items()]
    return max((m for m in matches if len(m[2].rows)), key=lambda m: len(m[2].rows), default=None)
