"""Build the word vectors that ship. Needs the packages of training/requirements.txt.

python -m training.ranking.words CACHE
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

from memory.index.terms import STOP_WORDS, hash_stems, stem, stems_of, words_of
from memory.index.word_vectors import WORD_VECTORS
from memory.recall.matching import Matrix
from memory.recall.phrasing import without_frame
from training.corpus import Workspace, read_corpus
from training.ranking.conversations import CONVERSATIONS, read_conversation
from training.ranking.kinship import drawn_together, quizzes_of
from training.split import is_held_back
from training.subjects import SUBJECTS_FOLDER, read_subjects

ENGLISH_MODELS = ("sentence-transformers/all-mpnet-base-v2", "sentence-transformers/all-MiniLM-L6-v2")
CHINESE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 192
LEVELS = 7  # four bits a number, which compression then takes advantage of
PRIOR_QUESTIONS = 10  # a word's own record counts as much as the estimate from its vector after this many
_CHINESE_WORD = re.compile("[\u4e00-\u9fff]{1,2}")


def choose_words(teams: list[Workspace]) -> dict[str, list[str]]:
    """The commonest spelling of each English stem, and Chinese words of one or two characters."""
    texts = (each.text for team in teams for each in (*team.messages, *team.questions))
    counts = Counter(word for text in texts for word in words_of(text))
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
    """Centred."""
    path = cache / f"{Path(model).name}-{len(words)}.npy"
    if not path.exists():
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
    units = _unit(np.load(path))
    return units - units.mean(axis=0)


def projection(vectors: Matrix, whitening: float) -> Matrix:
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    return axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** whitening


def rotation_onto(vectors: Matrix, targets: Matrix) -> Matrix:
    left, _, right = np.linalg.svd(vectors.T @ targets)
    return left @ right


def _unit(vectors: Matrix) -> Matrix:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _questions_and_answers(teams: list[Workspace]) -> Iterator[tuple[str, str]]:
    for team in teams:
        for question in (question for question in team.questions if question.fact):
            fact = team.facts[question.fact or ""]
            ids = [id_ for one in (fact, *team.ancestors(fact)) for id_ in one.states + one.supports]
            yield question.text, " ".join(team.messages[id_].text for id_ in ids)
    for path in sorted(CONVERSATIONS.glob("*.txt")):
        messages, questions = read_conversation(path)
        texts = {message["id"]: message["text"] for message in messages}
        for asked in questions:
            yield asked["question"], " ".join(texts[id_] for id_ in asked["evidence"][:10])


def salience_of(teams: list[Workspace], stems: list[str], vectors: Matrix, is_chinese: Matrix) -> Matrix:
    """How often a word of a question is in the answer: "venue" mostly is, "kind" and "need" are not."""
    place_of = {one: place for place, one in enumerate(stems)}
    asked, found = np.zeros((2, len(stems)))
    for question, answer in _questions_and_answers(teams):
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


def pretrained(words: dict[str, list[str]], cache: Path) -> Matrix:
    """Chinese is turned to face English, since Chinese teams say "网关" and "gateway" by turns."""
    large, small = (embed_alone(model, words["en"], cache) for model in ENGLISH_MODELS)
    both = np.hstack([large, 0.7 * small])
    english = _unit(both @ projection(both, whitening=0.25))
    chinese, bridge = (embed_alone(CHINESE_MODEL, words[language], cache) for language in ("zh", "en"))
    axes = projection(chinese, whitening=0.5)
    turned = _unit(chinese @ axes) @ rotation_onto(_unit(bridge @ axes), english)
    return np.vstack([np.zeros(DIMENSIONS), english, turned])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    cache = parser.parse_args().cache
    chats = [chat for chat in read_corpus() if not is_held_back(chat)]
    teams = chats + [read_subjects(path) for path in sorted(SUBJECTS_FOLDER.glob("*.txt"))]
    if not (cache / "words.json").exists():
        cache.mkdir(parents=True, exist_ok=True)
        (cache / "words.json").write_text(json.dumps(choose_words(teams)))
    words = json.loads((cache / "words.json").read_text())
    vectors, stems = pretrained(words, cache), ["", *stem(words["en"] + words["zh"])]
    is_chinese = np.array([not one.isascii() for one in stems])
    salience = salience_of(chats, stems, vectors, is_chinese)
    # English vectors are good already, and fitted to chat they serve meetings worse.
    quizzes = quizzes_of([team for team in teams if team.language == "zh"], stems)
    vectors = drawn_together(vectors, salience, is_chinese, list(quizzes))
    levels = np.round(vectors * DIMENSIONS**0.5 * LEVELS / 3).clip(-LEVELS, LEVELS).astype(np.int8)
    np.savez_compressed(WORD_VECTORS, terms=hash_stems(stems), vectors=levels, salience=salience.astype("f2"))


if __name__ == "__main__":
    main()
