import pytest

from bot.commands import entities, review
from config.entities import EntitiesSettings
from memory.diary.events import Deleted
from memory.entities.edits import EntityEditor
from memory.entities.names import find_mentions
from memory.entities.reads import Entities
from memory.errors import NotAllowedError, NotFoundError

pytestmark = pytest.mark.usefixtures("both_databases")


def state(team, text, **details):
    return team.state(text, mentions=find_mentions(text, [("bo", "Bo Lindqvist")]), **details)


def known(team, person=None, settings=None):
    viewer = team.viewer(person)
    with team.memory.store.read() as connection:
        return Entities(connection, viewer, settings or EntitiesSettings()).all()


@pytest.mark.parametrize(
    ("statement", "names"),
    [
        ("Payments go through Harbour Bank from Friday.", ["Harbour Bank"]),
        ("bo owns quillsync and the `export` job", ["Bo Lindqvist", "export", "quillsync"]),
        ("订单缓存改用Redis，见《迁移方案》", ["迁移方案", "Redis"]),
        ("The kitchen closes at ten.", []),
    ],
)
def test_names_are_found_with_or_without_capitals(statement, names):
    assert [mention.name for mention in find_mentions(statement, [("bo", "Bo Lindqvist")])] == names


def test_a_card_shows_current_facts_and_what_is_named_with_it(team):
    old = state(team, "quillsync runs hourly")
    state(team, "bo moves quillsync to nightly", replaces=old)
    card = entities.about(team.caller("cy"), "Quillsync").data
    assert [fact["statement"] for fact in card["facts"]] == ["bo moves quillsync to nightly"]
    assert card["related"] == ["Bo Lindqvist"]


def test_a_name_from_a_hidden_channel_looks_like_no_name(team):
    state(team, "we are buying quillsync", channel="leads")
    assert known(team, "cy") == []
    with pytest.raises(NotFoundError, match="Nothing is known"):
        entities.about(team.caller("cy"), "quillsync")


def test_a_near_name_is_offered_merged_by_an_admin_and_undone(team):
    state(team, "quillsync runs hourly")
    state(team, "quilsync needs a retry")
    assert [sorted(pair) for pair in review.review(team.caller("ana")).data["merges"]] == [
        ["quillsync", "quilsync"]
    ]
    with pytest.raises(NotAllowedError):
        entities.merge(team.caller("cy"), "quillsync", "quilsync")
    merged = entities.merge(team.caller("ana"), "quillsync", "quilsync").data
    assert (merged["aliases"], len(merged["facts"])) == (("quilsync",), 2)
    assert review.review(team.caller("ana")).data["merges"] == []
    assert len(entities.unmerge(team.caller("ana"), "quillsync").data["facts"]) == 1


@pytest.mark.parametrize("names", [("quillsync", "zorblat"), ("zorblat", "quillsync")])
def test_a_merge_shows_no_private_name(team, names):
    state(team, "quillsync runs hourly")
    state(team, "the codename is zorblat", channel="leads")
    entities.merge(team.caller("ana"), *names)
    assert "zorblat" not in repr([(e.name, e.aliases) for e in known(team, "cy")])
    with pytest.raises(NotFoundError):
        entities.about(team.caller("cy"), "zorblat")


def test_kinds_and_fields_come_from_the_settings(team):
    state(team, "bo sails to Quarrowmere")
    story = EntitiesSettings(preset="story")
    viewer = team.viewer("ana")
    with team.memory.store.write() as connection:
        editor = EntityEditor(connection, viewer, story)
        editor.set_kind("Quarrowmere", "setting")
        editor.set_field("Quarrowmere", "rules", "no iron")
    cards = {entity.name: entity for entity in known(team, settings=story)}
    assert cards["Bo Lindqvist"].kind == "character"
    assert cards["Quarrowmere"].fields == {"description": "", "rules": "no iron"}


def test_an_erased_name_takes_its_aliases_with_it(team):
    fact = team.fact(state(team, "quillsync runs hourly"))
    entities.merge(team.caller("ana"), "quillsync", "the copier")
    team.record(Deleted("general", fact.evidence[0].message.source_id, team.clock))
    viewer = team.viewer()
    with team.memory.store.read() as connection:
        everything = Entities(connection, viewer, EntitiesSettings())
        assert (everything.all(), everything.edits) == ([], [])
