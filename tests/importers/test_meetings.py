import os
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from bot.importers.recognise import read_transcript
from memory.diary.events import ChannelInfo, Reacted, Visibility
from memory.errors import BadInputError
from tests.importers.files import (
    SPEECH,
    UTC_ZONE,
    ZOOM_CHAT,
    ZOOM_VTT,
    json_line,
    read,
    word_document,
    word_xml,
    write,
    write_folder,
)

(_, ANA), (_, BO) = SPEECH
GUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
TEAMS_OLD = f"0:0:5.0 --> 0:0:9.0\nAna Ruiz\n{ANA}\n\n0:1:2.0 --> 0:1:4.90\nBo Chen\n{BO}"
TEAMS_NEW = (
    "Launch review-20240305_140000-Meeting Recording\n\nMarch 5, 2024, 2:00PM\n\n1m 4s\n\n"
    f"Ana Ruiz started transcription\n\nAna Ruiz   0:05\n{ANA}\n\nBo Chen   1:02\n{BO}\n\n"
    "Ana Ruiz stopped transcription"
)
MEET = (
    "Launch review (2024-03-05 15:00 GMT+1) - Transcript\n\nAttendees\n\nAna Ruiz, Bo Chen\n\nTranscript\n\n"
    "This editable transcript was computer generated and might contain errors.\n\n"
    f"00:00:05\n\nAna Ruiz: {ANA}\n\n00:01:02\n\nBo Chen: {BO}\n\nMeeting ended after 00:01:04 👋"
)
LAYOUTS = {
    "zoom.vtt": ZOOM_VTT,
    "teams.vtt": f"WEBVTT\n\nNOTE language:en\n\n{GUID}/7-0\n00:00:05.000 --> 00:00:09.000\n"
    "<v Ana Ruiz>So we move the launch\nto the ninth of May.</v>\n\nNOTE Confidence: 0.9\n\n"
    f"{GUID}/9-0\n0:1:2.0 --> 0:1:4.90\n<v Bo Chen>Agreed, I&#39;ll tell R&amp;D.</v>\n",
    "named-once.srt": "1\n00:00:05,000 --> 00:00:07,000\nAna Ruiz: So we <i>move</i> the launch\n\n"
    "2\n00:00:07,000 --> 00:00:09,000\nto the ninth of May.\n\n"
    f"3\n00:01:02,000 --> 00:01:04,000\nBo Chen: {BO}",
    "meet.sbv": f"0:00:05.000,0:00:09.000\n(Ana Ruiz)\n{ANA}\n\n0:01:02.000,0:01:04.000\n(Bo Chen)\n{BO}\n",
    "teams-old.txt": TEAMS_OLD,
    "teams-old.docx": word_document(word_xml(TEAMS_OLD)),
    "teams-new.txt": TEAMS_NEW,
    "teams-new.docx": word_document(word_xml(TEAMS_NEW)),
    "meet.txt": MEET,
    "meet.docx": word_document(word_xml(MEET)),
    "time-first.txt": f"[00:00:05] Ana Ruiz: {ANA}\n[00:01:02] Bo Chen: {BO}\n",
    "name-first.txt": f"Ana Ruiz (0:05): {ANA}\nBo Chen (1:02): {BO}\n",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_turns(tmp_path, name):
    reading = read(write(tmp_path / name, LAYOUTS[name]))
    assert reading.said == SPEECH
    assert [post.offset_seconds for post in reading.posts] == [5, 62]
    assert [channel.visibility for channel in reading.channels.values()] == [Visibility.OPERATOR]


@pytest.mark.parametrize("name", [name for name in LAYOUTS if not name.endswith(".docx")])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n", " \n\n"),
        lambda text: "Launch review\n\n" + text,
        lambda text: "Launch review: week 10\n\n" + text,
    ],
)
def test_resaving_changes_no_turn(tmp_path, name, resave):
    assert read(write(tmp_path / name.upper(), resave(LAYOUTS[name]))).said == SPEECH


def test_zooms_saved_captions_go_by_the_time_of_day(tmp_path):
    captions = f"[Ana Ruiz] 23:59:30\n{ANA}\n\n[Bo Chen] 00:00:27\n{BO}\n"
    reading = read(write(tmp_path / "2024-03-05 Launch" / "meeting_saved_closed_caption.txt", captions))
    assert reading.said == SPEECH
    assert [post.offset_seconds for post in reading.posts] == [0, 57]
    assert reading.posts[1].said_at == datetime(2024, 3, 6, 0, 0, 27, tzinfo=UTC)


def test_a_script_without_times_keeps_its_order(tmp_path):
    script = "Title: 发布评审\nDate: 2024年3月5日\n\n安娜：周五发布。\n小波：同意。\n安娜：好。"
    posts = read(write(tmp_path / "notes.txt", script)).posts
    assert [(post.author, post.offset_seconds) for post in posts] == [
        ("安娜", None),
        ("小波", None),
        ("安娜", None),
    ]
    assert posts[0].said_at < posts[1].said_at < posts[2].said_at
    assert (posts[0].meeting, posts[0].said_at.date()) == ("发布评审", date(2024, 3, 5))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("Ana  0:01\nDoors open 18:30\nBo  0:09\nFine.", "Doors open 18:30"),
        ("Ana: Listen,\nthe plan is this: we wait\nBo: Fine.", "Listen, the plan is this: we wait"),
    ],
)
def test_speech_that_looks_like_a_speaker_stays_speech(tmp_path, script, words):
    assert read(write(tmp_path / "transcript.txt", script)).said == [("Ana", words), ("Bo", "Fine.")]


def test_a_long_paragraph_is_cut_between_sentences(tmp_path):
    speech = " ".join(f"Point number {number} is about the budget." for number in range(40))
    turns = [text for _, text in read(write(tmp_path / "transcript.txt", f"Ana: {speech}")).said]
    assert " ".join(turns) == speech
    assert all(len(turn) <= 400 and turn.endswith("budget.") for turn in turns)


def test_words_with_no_name_are_not_credited_to_the_last_speaker(tmp_path):
    reading = read(write(tmp_path / "a.vtt", ZOOM_VTT + "\n4\n00:01:05.000 --> 00:01:06.000\nI quit.\n"))
    assert reading.said[-1] == ("Unknown speaker", "I quit.")


def test_a_bad_time_is_named_and_the_words_are_kept(tmp_path):
    reading = read(write(tmp_path / "a.vtt", ZOOM_VTT.replace("00:01:02.000", "00:01:xx")))
    assert reading.said == SPEECH
    assert "a.vtt, line 12: cannot read the time" in reading.problems[0]


@pytest.mark.parametrize(
    ("name", "content", "title", "start"),
    [
        ("2024-03-05 14.00.00 Launch review 81234567890/transcript.vtt", ZOOM_VTT, "Launch review", "13:00"),
        ("Downloads/GMT20240305-140000_Recording.transcript.vtt", ZOOM_VTT, "Meeting of 2024-03-05", "14:00"),
        ("Launch_review 5 March 2024.vtt", ZOOM_VTT, "Launch review", "11:00"),
        ("2024/03/05/Launch review (1).vtt", ZOOM_VTT, "Launch review", "11:00"),
        ("2024-03-05_41/transcript.vtt", ZOOM_VTT, "Meeting 41", "11:00"),
        ("2025-01-01/a.txt", TEAMS_NEW, "Launch review", "13:00"),
        ("a.txt", MEET, "Launch review", "14:00"),
    ],
    ids=lambda value: value[:20],
)
def test_title_and_date_come_from_the_file_or_its_path(tmp_path, name, content, title, start):
    reading = read(write(tmp_path / name, content), ZoneInfo("Europe/Paris"))
    assert reading.posts[0].meeting == title
    assert reading.posts[0].said_at == datetime.fromisoformat(f"2024-03-05T{start}:05Z")
    assert not reading.notes


@pytest.mark.parametrize(("name", "cause"), [("a.vtt", "no date"), ("a 05-03-2024.vtt", '"05-03-2024"')])
def test_an_assumed_date_is_announced(tmp_path, name, cause):
    path = write(tmp_path / name, ZOOM_VTT)
    os.utime(path, (1718000000, 1718000000))
    (note,) = read(path).notes
    assert cause in note
    assert "2024-06-10" in note
    told = read(path, meeting_date=date(2024, 3, 5), title="Kickoff")
    assert (told.notes, told.posts[0].meeting, told.posts[0].said_at.date()) == (
        [],
        "Kickoff",
        date(2024, 3, 5),
    )


def test_a_meeting_is_known_by_what_was_said(tmp_path):
    def identities(name, content):
        return {(post.channel, post.source_id) for post in read(write(tmp_path / name, content)).posts}

    original = identities("a/transcript.vtt", ZOOM_VTT)
    assert original == identities("2025-01-01/copy.VTT", ZOOM_VTT.replace("\n", "\r\n"))
    assert original.isdisjoint(identities("b/transcript.vtt", ZOOM_VTT.replace("May", "June")))


@pytest.mark.parametrize("chosen", [".", "transcript.vtt", "chat.txt"])
def test_the_chat_log_joins_the_transcript_beside_it(tmp_path, chosen):
    folder = write_folder(tmp_path, {"transcript.vtt": ZOOM_VTT, "chat.txt": ZOOM_CHAT})
    reading = read(folder / chosen)
    chat = [("Cy (QA)", "The checklist is in the wiki"), ("Bo Chen", "Which page?\nI see two")]
    assert reading.said == [SPEECH[0], *chat, SPEECH[1]]
    assert len(reading.channels) == 1
    (reaction,) = reading.of(Reacted)
    assert reaction.source_id == reading.posts[2].reply_to == reading.posts[1].source_id


def test_reactions_and_replies_in_the_forms_that_zoom_writes(tmp_path):
    question = "Shall we keep the old importer for one more release, or drop it right now?"
    log = (
        f"00:00:01\tAna:\t{question}\n"
        f'00:00:02\tBo:\tReacted to "{question}" with 👍\n'
        '00:00:03\tCy:\tHat auf "Shall we keep the ol..." mit 🎉 reagiert\n'
        '00:00:04\tBo:\tRemoved a 👍 reaction from "Shall we keep the ol..."\n'
        "00:00:05\tCy:\tReplying to your question\nkeep it\n"
    )
    reading = read(write(tmp_path / "chat.txt", log))
    assert reading.said == [("Ana", question), ("Cy", "Replying to your question\nkeep it")]
    reactions = [(r.person, r.emoji, r.present, r.at.second) for r in reading.of(Reacted)]
    assert reactions == [("Bo", "👍", False, 4), ("Cy", "🎉", True, 3)]


def test_chat_logs_find_their_own_transcripts(tmp_path):
    files = {
        "GMT20240305-140000_Recording.transcript.vtt": ZOOM_VTT,
        "GMT20240305-140000_RecordingnewChat.txt": ZOOM_CHAT,
        "GMT20240312-140000_Recording.transcript.vtt": ZOOM_VTT.replace("May", "June"),
    }
    posts = read(write_folder(tmp_path, files)).posts
    assert [post.said_at.day for post in posts] == [5, 5, 5, 5, 12, 12]
    assert len({post.channel for post in posts}) == 2


@pytest.mark.parametrize("recipient", ["Bo(Direct Message)", "Bo (Privately)", "Hosts and panelists"])
def test_a_saved_chat_leaves_out_what_was_not_for_everyone(tmp_path, recipient):
    log = (
        f"14:00:10 From Ana to Everyone:\n\tHello\n14:00:20 From Ana to {recipient}:\n\tpsst\n\tsecret\n"
        "14:00:40\t From  Bo : Morning\n"
    )
    reading = read(write(tmp_path / "2024-03-05 14.00.00 Launch" / "meeting_saved_chat.txt", log))
    assert reading.said == [("Ana", "Hello"), ("Bo", "Morning")]
    assert [post.offset_seconds for post in reading.posts] == [10, 40]
    assert reading.skipped("direct messages") == 1


def test_an_upload_belongs_to_the_channel_it_was_shared_in():
    def channel(audience_id):
        data = LAYOUTS["meet.docx"]
        source = read_transcript("a.docx", data, timezone=UTC_ZONE, audience_id=audience_id)
        return next(item for item in source.items if isinstance(item, ChannelInfo))

    assert channel(1).audience_id == 1
    assert channel(1).external_id != channel(2).external_id


@pytest.mark.parametrize("data", [b"", b"Shopping list\neggs", json_line().encode()])
def test_other_uploads_are_not_transcripts(data):
    with pytest.raises(BadInputError, match=r"^a\.txt: not a meeting transcript$"):
        read_transcript("a.txt", data, timezone=UTC_ZONE)
