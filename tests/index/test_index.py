import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from config.settings import EmbedSettings, Settings
from memory.bootstrap import Memory
from memory.index.postings import Postings
from memory.index.tables import index_entries
from memory.index.terms import stems_of


def test_terms_are_english_stems_and_cjk_characters_and_bigrams():
    assert stems_of("We're RETRYING the café's c++ webhooks, v2.5")[:4] == ["retri", "cafe", "c++", "webhook"]
    assert stems_of("改用Redis缓存") == ["改", "用", "改用", "redi", "缓", "存", "缓存"]


@given(st.lists(st.lists(st.sampled_from([0, 1, 7, 2**32 - 1]), max_size=40), max_size=30))
def test_postings_find_every_occurrence_however_rows_arrive(rows):
    postings = Postings()
    for number, terms in enumerate(rows):
        postings.add(np.array(terms, dtype=np.uint32), np.full(len(terms), number))
        for term in (0, 2**32 - 1):
            expected = [row for row, seen in enumerate(rows[: number + 1]) for one in seen if one == term]
            assert postings.rows_with(term).tolist() == expected


@pytest.fixture
def model_folder():
    defaults = EmbedSettings()
    folder = Path("model").resolve()
    folder.mkdir()
    shutil.copy(hf_hub_download(defaults.model, "tokenizer.json"), folder / "tokenizer.json")
    shutil.copy(hf_hub_download(defaults.model, defaults.file), folder / "own.onnx")
    return {"TEAMLORE_EMBED_MODEL": str(folder), "TEAMLORE_EMBED_FILE": "own.onnx"}


def test_another_embedder_ignores_the_old_vectors_and_then_replaces_them(
    team, cli, model_folder, monkeypatch
):
    team.say("bo", "anyone seen my green umbrella?")
    team.settle()
    for name, value in model_folder.items():
        monkeypatch.setenv(name, value)
    changed = Memory(Settings())

    def best_cosine():
        with changed.store.read() as connection, changed.message_index.current(connection) as index:
            return index.cosines(changed.embed(["a lost parasol"])[0]).max()

    assert best_cosine() == 0
    cli("ask", "umbrella")
    assert best_cosine() > 0.2
    with changed.store.read() as connection:
        assert set(connection.scalars(select(index_entries.c.embedder))) == {changed.embedder_name}
    changed.close()


def test_an_embedder_that_cannot_load_is_named_in_one_line(cli, monkeypatch):
    monkeypatch.setenv("TEAMLORE_EMBED_MODEL", str(Path.cwd()))
    result = cli("ask", "anything")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "TEAMLORE_EMBED_MODEL" in result.stderr


def test_a_scan_shared_among_threads_scores_every_row_alike(team, monkeypatch):
    for number in range(7):
        team.say("bo", f"umbrella number {number}")
    team.settle()
    (query,) = team.memory.embed(["umbrella number 3"])
    with team.memory.store.read() as connection, team.memory.message_index.current(connection) as index:
        alone = index.cosines(query)
        monkeypatch.setattr("memory.index.resident.ROWS_PER_THREAD", 2)
        monkeypatch.setattr("os.cpu_count", lambda: 3)
        assert (index.cosines(query).tolist(), alone.argmax()) == (alone.tolist(), 3)
