"""The local model reads the question beside each likely answer, which matching words cannot replace."""

from collections.abc import Sequence

import numpy as np

from memory.consolidation.local.clauses import content_words
from memory.consolidation.local.lines import Tag
from memory.consolidation.local.network import WEIGHTS, load_network
from memory.consolidation.local.passages import claim_tokens
from memory.facts.reads import Fact
from memory.index.resident import Scores
from memory.index.terms import hash_stems, stem, words_of
from memory.index.word_vectors import word_vectors
from memory.recall.options import Option

JARGON_WORDS, FOREIGN_SHARE = 2, 0.35
READ_QUOTES = 3
NEW_WORDS = 2  # a quote with fewer only repeats the statement


def can_read(question: str) -> bool:
    """The model knows English and Chinese only, as do the word vectors."""
    words = [word for word in words_of(question) if word.isalpha() and (word.isascii() or len(word) != 2)]
    places = word_vectors().places_of(hash_stems(stem(words)))
    unknown = [word for word, place in zip(words, places, strict=True) if not place]
    is_jargon = len(unknown) <= JARGON_WORDS and all(map(str.isascii, unknown))
    return is_jargon or len(unknown) < FOREIGN_SHARE * len(words)


def read_answers(question: str, claims: Sequence[Sequence[str]]) -> Scores:
    """For each claim, the log odds that it settles what was asked."""
    network = load_network(WEIGHTS)
    asked = claim_tokens([question], Tag.QUESTION, network.tokenize)
    outputs = network.run([[asked, claim_tokens(words, Tag.ANSWER, network.tokenize)] for words in claims])
    return np.array([output.answers[0, 1] for output in outputs], dtype=np.float32)


def words_of_option(option: Option) -> list[str]:
    return words_of_fact(option.fact) if option.fact else [message.text for message in option.messages]


def words_of_fact(fact: Fact) -> list[str]:
    stated = content_words(fact.statement)
    quotes = [item.quote for item in fact.evidence[:READ_QUOTES]]
    return [fact.statement, *(quote for quote in quotes if len(content_words(quote) - stated) >= NEW_WORDS)]
