"""Build the word vectors that ship. Needs PyTorch and transformers, unless CACHE has the raw vectors.

python -m training.ranking.words CACHE
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from memory.index.terms import STOP_WORDS, hash_stems, stem, stems_of, words_of
from memory.index.word_vectors import WORD_VECTORS
from memory.recall.matching import Matrix
from memory.recall.phrasing import without_frame
from training.corpus import read_corpus
from training.ranking.conversations import CONVERSATIONS, read_conversation

ENGLISH_MODELS = ("sentence-transformers/all-mpnet-base-v2", "sentence-transformers/all-MiniLM-L6-v2")
CHINESE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 192
LEVELS = 7  # four bits a number, which compression then takes advantage of
PRIOR_QUESTIONS = 10  # a word's own record counts as much as the estimate from its vector after this many
_CHINESE_WORD = re.compile("[\u4e00-\u9fff]{1,2}")


def choose_words() -> dict[str, list[str]]:
    """The commonest spelling of each English stem, and Chinese words of one or two characters."""
    counts = Counter(word for team in read_corpus() for said in team.messages for word in words_of(said.text))
    weights: dict[str, float] = dict(counts)
    for word, rank in _vocabulary(ENGLISH_MODELS[1]).items():
        weights[word] = counts[word] + 2 + 2000 / max(rank, 1)
    english: dict[str, str] = {}
    for word in sorted(weights, key=lambda word: -weights[word]):
        if weights[word] >= 2 and re.fullmatch("[a-z]{2,}", word) and word not in STOP_WORDS:
            english.setdefault(stem([word])[0], word)
    known = [w for w, _ in _vocabulary(CHINESE_MODEL) if counts[w] or all(counts[c] >= 3 for c in w)]
    chinese = filter(_CHINESE_WORD.fullmatch, [*known, *(w for w, count in counts.items() if count >= 8)])
    return {"en": list(english.values()), "zh": list(dict.fromkeys(chinese))}


def _vocabulary(model: str) -> dict[str, int]:
    return json.loads(Path(hf_hub_download(model, "tokenizer.json")).read_bytes())["model"]["vocab"]


def embed_alone(model: str, words: list[str], cache: Path) -> Matrix:
    path = cache / f"{Path(model).name}.npy"
    if not path.exists():
        import torch
        from transformers import AutoModel, AutoTokenizer

        network = AutoModel.from_pretrained(model, dtype=torch.bfloat16).eval()
        ids = AutoTokenizer.from_pretrained(model)(words)["input_ids"]
        lengths = np.array([len(one) for one in ids])
        vectors = np.zeros((len(words), network.config.hidden_size), dtype=np.float32)
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, len(alike) // 512 + 1):
                with torch.inference_mode():
                    states = network(torch.tensor([ids[place] for place in batch])).last_hidden_state
                vectors[batch] = states.float().mean(1).numpy()
        np.save(path, vectors)
    return _unit(np.load(path))


def reduced(vectors: Matrix, whitening: float) -> Matrix:
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return _unit(centred @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** whitening)


def _unit(vectors: Matrix) -> Matrix:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _questions_and_answers() -> Iterator[tuple[str, str]]:
    for team in read_corpus():
        for question in (question for question in team.questions if question.fact):
            fact = team.facts[question.fact or ""]
            ids = [id_ for one in (fact, *team.ancestors(fact)) for id_ in one.states + one.supports]
            yield question.text, " ".join(team.messages[id_].text for id_ in ids)
    for path in sorted(CONVERSATIONS.glob("*.txt")):
        messages, questions = read_conversation(path)
        texts = {message["id"]: message["text"] for message in messages}
        for asked in questions:
            yield asked["question"], " ".join(texts[id_] for id_ in asked["evidence"][:10])


def salience_of(stems: list[str], vectors: Matrix, is_chinese: Matrix) -> Matrix:
    """How often a word of a question is in the answer: "venue" mostly is, "kind" and "need" are not."""
    place_of = {one: place for place, one in enumerate(stems)}
    asked, found = np.zeros((2, len(stems)))
    for question, answer in _questions_and_answers():
        said = set(stems_of(answer))
        for one in set(stems_of(without_frame(question))):
            if one in place_of or one.isascii():
                asked[place_of.get(one, 0)] += 1
                found[place_of.get(one, 0)] += one in said
    rate, weights = found / np.maximum(asked, 1), np.sqrt(asked)
    estimate = np.zeros(len(stems))
    for own in (is_chinese, ~is_chinese):
        mean, inputs = np.average(rate[own], weights=weights[own]), vectors[own]
        weighted = inputs.T * weights[own]
        slopes = np.linalg.solve(weighted @ inputs + 15 * np.eye(DIMENSIONS), weighted @ (rate[own] - mean))
        estimate[own] = mean + inputs @ slopes
    salience = (found + PRIOR_QUESTIONS * estimate) / (asked + PRIOR_QUESTIONS)
    salience[0] = np.quantile(salience, 0.9)  # a word too rare to be listed is a name or a term of art
    return np.clip(salience, 0.08, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    cache = parser.parse_args().cache
    if not (cache / "words.json").exists():
        cache.mkdir(parents=True, exist_ok=True)
        (cache / "words.json").write_text(json.dumps(choose_words()))
    words = json.loads((cache / "words.json").read_text())
    large, small = (embed_alone(model, words["en"], cache) for model in ENGLISH_MODELS)
    english = reduced(np.hstack([large, 0.7 * small]), whitening=0.25)
    chinese = reduced(embed_alone(CHINESE_MODEL, words["zh"], cache), whitening=0.5)
    vectors = np.vstack([np.zeros(DIMENSIONS), english, chinese])
    stems = ["", *stem(words["en"] + words["zh"])]
    levels = np.round(vectors * DIMENSIONS**0.5 * LEVELS / 3).clip(-LEVELS, LEVELS).astype(np.int8)
    salience = salience_of(stems, vectors, np.array([not one.isascii() for one in stems]))
    np.savez_compressed(WORD_VECTORS, terms=hash_stems(stems), vectors=levels, salience=salience.astype("f2"))


if __name__ == "__main__":
    main()
