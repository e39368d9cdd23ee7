import unicodedata
from datetime import UTC, datetime

import pytest

from memory.diary.events import Deleted, Reacted, Visibility
from memory.errors import BadInputError
from tests.importers.files import read, slack_export, slack_message, write, write_folder, zipped


@pytest.fixture
def export(tmp_path):
    return lambda files: read(write(tmp_path / "export.zip", zipped(files)))


def test_a_thread_keeps_its_times_links_edits_and_reactions(export):
    parent = slack_message(0, "30 days?", thread_ts="1709632800.000100")
    reply = slack_message(
        60,
        "90 days",
        "UBO",
        thread_ts=parent["ts"],
        edited={"ts": "1709633000.000000"},
        reactions=[{"name": "+1::skin-tone-3", "users": ["UANA"]}],
    )
    reading = export(slack_export(parent, reply))
    first, second = reading.posts
    assert (first.thread, first.said_at) == (None, datetime(2024, 3, 5, 10, 0, 0, 100, UTC))
    assert first.url == "https://slack.com/archives/C1/p1709632800000100"
    assert (second.thread, second.edited_at) == (parent["ts"], datetime(2024, 3, 5, 10, 3, 20, tzinfo=UTC))
    assert reading.of(Reacted) == [Reacted("C1", reply["ts"], "UANA", "+1", second.said_at)]


def test_a_private_channel_is_for_its_members_and_links_do_not_name_it(export):
    reading = export(slack_export(slack_message(0, "<@UBO> see <#C1> and <#G1|layoffs>")))
    assert reading.channels["C1"].visibility is Visibility.WORKSPACE
    assert reading.channels["C1"].managers == {"UBO"}
    assert (reading.channels["G1"].visibility, reading.channels["G1"].members) == (
        Visibility.MEMBERS,
        {"UBO"},
    )
    assert reading.posts[0].text == "@Bo Chen see #général and #private-channel"


def test_people_keep_their_standing(export):
    files = slack_export(slack_message(0, "hello", "UNEW", user_profile={"name": "dee", "real_name": "Dee"}))
    files["users.json"] += [
        {"id": "UGUEST", "team_id": "T1", "name": "gus", "is_ultra_restricted": True},
        {"id": "UGONE", "team_id": "T1", "name": "gil", "deleted": True, "tz": None},
        {"id": "UOUT", "team_id": "T2", "name": "oli", "is_admin": True},
    ]
    reading = export(files)
    people = reading.people
    assert reading.workspaces[0].external_id == "T1"
    assert {person.handle for person in people.values() if person.is_guest} == {"gus", "oli", "dee"}
    assert [person.handle for person in people.values() if person.is_admin] == ["bo"]
    assert [person.handle for person in people.values() if not person.is_active] == ["gil"]
    assert people["UANA"].timezone == "Europe/Madrid"


def test_an_organisation_lists_its_people_above_its_teams(export):
    team = slack_export()
    files = {"org_users.json": team.pop("users.json"), "channels.json": [], "dms.json": []}
    reading = export(files | {f"teams/one/{name}": content for name, content in team.items()})
    assert reading.said == [("UANA", "Retention is 30 days")]
    assert not reading.people["UANA"].is_guest
    assert not reading.problems


def test_direct_messages_are_counted_and_left_out(export):
    files = slack_export() | {
        "dms.json": [{"id": "D1", "members": ["UANA", "UBO"]}],
        "mpims.json": [{"id": "G9", "name": "mpdm-ana--bo-1"}],
        "D1/2024-03-05.json": [slack_message(1, "psst"), slack_message(2, "what")],
        "mpdm-ana--bo-1/2024-03-05.json": [slack_message(3, "psst")],
    }
    reading = export(files)
    assert (reading.skipped("direct messages"), len(reading.posts)) == (3, 1)
    assert set(reading.channels) == {"C1", "G1"}


def test_notices_bots_files_and_tombstones(export):
    build = {"pretext": "Build 7", "fields": [{"title": "Result", "value": "passed"}], "fallback": "ok"}
    reading = export(
        slack_export(
            slack_message(0, "<@UANA|ana> has joined the channel", subtype="channel_join"),
            slack_message(
                1, "", None, subtype="bot_message", bot_id="B1", username="ci", attachments=[build]
            ),
            slack_message(2, "read this", attachments=[{"text": "We must", "from_url": "https://a.example"}]),
            slack_message(3, "the plan", files=[{"name": "plan.pdf"}]),
            slack_message(
                4, "x commented", None, subtype="file_comment", comment={"user": "UBO", "comment": "ok"}
            ),
            slack_message(5, "This message was deleted.", "USLACKBOT", subtype="tombstone"),
            slack_message(6, ""),
        )
    )
    assert [(post.author, post.text, post.is_automatic) for post in reading.posts] == [
        ("UANA", "@Ana Ruiz has joined the channel", True),
        ("B1", "Build 7\nResult: passed", True),
        ("UANA", "read this", False),
        ("UANA", "the plan\n[file: plan.pdf]", False),
        ("UBO", "ok", False),
    ]
    assert (reading.people["B1"].name, reading.people["B1"].is_bot) == ("ci", True)
    assert [deleted.source_id for deleted in reading.of(Deleted)] == ["1709632805.000100"]
    assert reading.skipped("messages with no text") == 1


def test_without_a_team_id_a_team_is_still_itself_and_no_other(export):
    def workspace(*handles):
        users = [{"id": f"U{number}", "name": handle} for number, handle in enumerate(handles)]
        return export(slack_export() | {"users.json": users}).workspaces[0].external_id

    assert workspace("ana", "bo") == workspace("ana", "bo", "newcomer") != workspace("zed", "bo")


def test_damage_is_named_and_the_rest_is_kept(export):
    files = slack_export(slack_message(0, "kept"), {"text": "no time"}, slack_message(2, "kept too")) | {
        "général/2024-03-06.json": '[{"ts": "1709719200.1", "user": "UBO", "text": "before the cut"}, {"ts',
        "unlisted/2024-03-05.json": [slack_message(3, "whose?")],
    }
    reading = export(files)
    assert [post.text for post in reading.posts] == ["kept", "kept too", "before the cut"]
    record, cut, unlisted = reading.problems
    assert record.endswith('2024-03-05.json, record 2: "ts" is missing')
    assert "2024-03-06.json: not valid JSON" in cut
    assert "unlisted: no channel" in unlisted


def test_half_an_emoji_does_not_cost_the_day(export):
    reading = export(
        slack_export(*(slack_message(n, t) for n, t in enumerate(["a \ud83d b", "\ude00 c", "d"])))
    )
    assert [post.text[-1] for post in reading.posts] == ["b", "c", "d"]


@pytest.mark.parametrize("padding", range(12))
def test_whole_emoji_survive_wherever_the_reading_pauses(export, padding):
    text = "." * padding + "😀" * 6000 + " \\ude00"
    assert export(slack_export(slack_message(0, text))).posts[0].text == text


@pytest.mark.parametrize("damaged", ["channels.json", "users.json"])
def test_an_export_whose_lists_are_unreadable_is_refused(export, damaged):
    with pytest.raises(BadInputError, match=f"{damaged}: not valid JSON"):
        export(slack_export() | {damaged: "[{", "groups.json": []})


@pytest.mark.parametrize(
    "rename",
    [
        lambda name: f"Acme Slack export Mar 1 2024/{name}",
        lambda name: unicodedata.normalize("NFD", name),
        lambda name: name.replace(".json", ".JSON"),
        lambda name: name.replace("/", "\\"),
    ],
)
def test_repacking_changes_nothing(export, rename):
    clutter = {"__MACOSX/général/._2024-03-05.json": b"\0\5", ".DS_Store": b"\0"}
    repacked = {rename(name): content for name, content in slack_export().items()} | clutter
    assert export(repacked).items == export(slack_export()).items


def test_names_packed_without_the_utf8_flag(tmp_path, export):
    placeholder = {name.replace("é", "##"): content for name, content in slack_export().items()}
    packed = zipped(placeholder).replace(b"g##n##ral", "général".encode())
    assert read(write(tmp_path / "plain.zip", packed)).items == export(slack_export()).items


def test_a_folder_reads_like_its_zip(tmp_path, export):
    assert read(write_folder(tmp_path / "unpacked", slack_export())) == export(slack_export())
