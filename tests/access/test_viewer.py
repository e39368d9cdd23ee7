from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from bot.commands.status import status
from memory.access.tables import channels
from memory.access.viewer import channel_viewer
from memory.db.columns import now
from memory.diary.events import FILES_WORKSPACE, ChannelInfo, Origin, PersonInfo, Visibility
from memory.diary.record import record
from memory.errors import BadInputError
from tests.support.team import CHANNELS, PEOPLE, Team

pytestmark = pytest.mark.usefixtures("both_databases")

LEADS = CHANNELS[2]


def names(team, viewer):
    with team.memory.store.read() as connection:
        return set(connection.scalars(select(channels.c.name).where(viewer.reads(channels.c.id))))


def reads(team, person):
    return names(team, team.viewer(person))


def test_members_read_public_channels_and_guests_only_their_own(team):
    assert reads(team, "bo") == {"general", "support", "leads"}
    assert reads(team, "cy") == {"general", "support"}
    assert reads(team, "gus") == {"support"}


def test_an_admin_gets_no_extra_reading_and_a_leaver_none(team):
    team.record(replace(PEOPLE[2], is_admin=True), replace(PEOPLE[1], is_active=False))
    assert reads(team, "cy") == {"general", "support"}
    assert reads(team, "bo") == set()


def test_live_membership_overrides_an_export_and_expires(team):
    team.record(replace(LEADS, members=frozenset({"ana"})), origin=Origin.LIVE)
    team.record(LEADS)
    assert ("leads" in reads(team, "ana"), "leads" in reads(team, "bo")) == (True, False)
    with team.memory.store.write() as connection:
        connection.execute(
            update(channels).filter_by(name="leads").values(access_expires_at=now() - timedelta(1))
        )
    assert "leads" not in reads(team, "ana")


def test_a_file_is_the_operators_until_it_has_an_audience(team):
    def add(**details):
        with team.memory.store.write() as connection:
            record(
                connection,
                FILES_WORKSPACE,
                [ChannelInfo("m", "minutes", Visibility.OPERATOR, **details)],
                Origin.EXPORT,
            )

    add()
    assert ("minutes" in reads(team, None), "minutes" in reads(team, "ana")) == (True, False)
    add(audience_id=team.channel_id("leads"))
    assert ("minutes" in reads(team, "ana"), "minutes" in reads(team, "cy")) == (True, False)


@pytest.mark.parametrize(
    ("channel", "readable"),
    [
        ("general", {"general", "support"}),
        ("leads", {"general", "support", "leads"}),
        ("support", {"support"}),
    ],
)
def test_a_posted_reply_uses_only_what_everyone_there_may_read(team, channel, readable):
    channel_id = team.channel_id(channel)
    with team.memory.store.read() as connection:
        viewer = channel_viewer(connection, team.memory.settings, channel_id)
    assert names(team, viewer) == readable


def test_nothing_crosses_between_workspaces(team):
    other = Team(team.memory, "T2")
    other.record(PersonInfo("zed", "zed", "Zed"))
    team.state("we ship on tuesdays")
    assert team.facts("zed") == []
    assert status(team.caller("zed")).data["messages"] == 0


def test_someone_who_has_left_is_found_by_full_name_and_never_guessed(team):
    team.record(PersonInfo("U1", "di", "Di Moreau", is_active=False))
    assert team.viewer("Di Moreau").person_id == team.viewer("U1").person_id
    team.record(PersonInfo("U2", "di", "Di Sato", is_active=False))
    with pytest.raises(BadInputError, match="Several people"):
        team.viewer("di")
