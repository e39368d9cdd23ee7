import shutil

import pytest
from sqlalchemy import select

from memory.diary.events import Deleted
from memory.index import chroma as chroma_module
from memory.index.chroma_client import ChromaDamagedError, ChromaDownError
from memory.index.embedding import embed_pending
from memory.index.tables import chroma_mirror
from memory.recall import matching
from memory.recall.funnel import recall
from memory.recall.question import Question
from tests.support.servers import Chroma

TEXTS = ["The invoices are stored in Frankfurt", "Lunch is at noon today", "Our logo is a green heron"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Chroma(tmp_path_factory.mktemp("servers"))
    yield server
    server.kill()


@pytest.fixture
def database(server, monkeypatch, home):
    monkeypatch.setenv("TEAMLORE_CHROMA_URL", server.url)
    monkeypatch.setenv("TEAMLORE_CHROMA_MIN_ROWS", "3")


@pytest.fixture
def posts(team):
    posts = [team.say("bo", text) for text in TEXTS]
    mirror(team.memory)
    return posts


def mirror(memory):
    while embed_pending(memory) or memory.chroma.follow():
        pass


def nearest(memory, text, count=1):
    with memory.store.read() as connection:
        found = memory.chroma.nearest(connection, memory.embed([text])[0], count)
    return found and [*found.nearest, *found.lacking]


def collection(team):
    return team.scalar(select(chroma_mirror.c.collection_id))


def test_it_finds_the_nearest_and_stores_no_words(team, posts, server):
    assert nearest(team.memory, "which bird is on the brand?") == [team.quote(posts[2]).message_id]
    assert not any(b"heron" in path.read_bytes() for path in server.data.rglob("*") if path.is_file())


def test_what_chroma_lacks_is_returned_too_until_it_is_too_much(team, posts, monkeypatch):
    late = team.quote(team.say("bo", "Parking is behind the depot")).message_id
    assert nearest(team.memory, "bird") == [team.quote(posts[2]).message_id, late]
    monkeypatch.setattr(chroma_module, "MAX_LAG", 0)
    assert nearest(team.memory, "bird") is None


def test_an_erased_message_leaves(team, posts):
    team.record(Deleted("general", posts[2].source_id, team.clock))
    mirror(team.memory)
    assert set(nearest(team.memory, "bird", 10)) == {team.quote(post).message_id for post in posts[:2]}


def test_a_sound_copy_passes_its_audit_even_while_behind(team, posts):
    before = collection(team)
    team.record(Deleted("general", posts[2].source_id, team.clock))
    team.memory.chroma.audit()
    assert collection(team) == before


def test_an_outage_costs_no_rebuild_but_a_wipe_is_noticed(team, posts, server):
    before = collection(team)
    server.kill()
    with pytest.raises(ChromaDownError):
        team.memory.chroma.audit()
    assert nearest(team.memory, "bird") is None
    assert collection(team) == before
    shutil.rmtree(server.data)
    server.start()
    team.say("bo", "Parking is behind the depot")
    with pytest.raises(ChromaDamagedError):
        mirror(team.memory)
    mirror(team.memory)
    assert team.memory.chroma.client.count(collection(team)) == 4


def test_lost_vectors_are_noticed_and_the_old_collection_is_dropped(team, posts):
    chroma, before = team.memory.chroma, collection(team)
    chroma.client.delete(before, [team.quote(posts[0]).message_id])
    chroma.audit()
    mirror(team.memory)
    assert chroma.client.count(collection(team)) == 3
    with pytest.raises(ChromaDamagedError):
        chroma.client.count(before)


@pytest.fixture
def ask(team, posts, monkeypatch):
    """Gives the hits, and how many questions have reached Chroma so far."""
    client, queries = team.memory.chroma.client, []
    real = client.query
    monkeypatch.setattr(client, "query", lambda *asked: [queries.append(asked), real(*asked)][1])
    monkeypatch.setattr(matching, "SHORTLIST", 1)

    def ask(person="cy", channel=None):
        viewer = team.viewer(person)
        viewer = viewer.within(frozenset({team.channel_id(channel)})) if channel else viewer
        hits = recall(team.memory, viewer, Question("which bird is on the brand?")).hits
        return [hit.message.text for hit in hits], len(queries)

    return ask


def test_recall_asks_chroma_about_wide_scopes_only(team, ask):
    team.say("bo", "Refunds take a week", "support")
    mirror(team.memory)
    assert ask(channel="support") == (["Refunds take a week"], 0)
    hits, queries = ask()
    assert TEXTS[2] in hits
    assert queries == 1


def test_recall_finds_what_chroma_has_yet_to_get(team, ask):
    team.later(days=1)
    team.say("bo", "An owl is our mascot and emblem", "support")
    team.say("bo", "A parrot, our company's feathered trademark", "support")
    embed_pending(team.memory)
    hits, queries = ask()
    assert any("owl" in hit or "parrot" in hit for hit in hits)
    assert queries == 1


def test_hidden_neighbours_neither_show_nor_crowd_out_the_rest(team, ask):
    for number in range(8):
        team.say("bo", f"Which bird is on the brand, take {number}", "leads")
    team.say("bo", "Refunds take a week", "support")
    mirror(team.memory)
    hits, queries = ask()
    assert TEXTS[2] in hits
    assert not any("brand" in hit for hit in hits)
    assert queries == 1


def test_recall_carries_on_without_chroma(ask, server):
    server.kill()
    try:
        assert TEXTS[2] in ask()[0]
        assert ask()[1] == 1
    finally:
        server.start()
