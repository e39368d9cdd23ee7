import json
from datetime import timedelta

import pytest
from sqlalchemy import select

from bot.commands.chat import CHAT_COMMANDS
from bot.discord.server import DiscordServer
from bot.live.bots import start_bots
from bot.live.platform import PlatformError
from memory.db.columns import now
from memory.diary.tables import messages, reactions
from tests.support.discord_guild import ANA, BO, BOT, CY, HISTORY, OWNER, VIEW, Guild, overwrite, user
from tests.support.discord_rules import buttons_of, words_of
from tests.support.loopback import eventually
from workers.drain import drain

RETENTION = "We decided to keep audit logs for 90 days."
QUESTION = "how long do we keep audit logs?"


def can_read(discord, person, label):
    return "90 days" in words_of(discord.command(person, "lore why", id=label))


def test_a_message_becomes_an_answer_that_can_be_shared_reported_and_invalidated(discord, memory, diary):
    guild = discord.guild
    label = diary.make_fact(said := discord.say(BO, f"{RETENTION} cc @everyone <@{ANA}> <#{guild.leads}>"))
    assert diary.texts()[said].endswith("cc @everyone @Ana #private-channel")
    drain(memory)

    answer = discord.command(CY, "recall", question=QUESTION)
    assert f"(https://discord.com/channels/{guild.id}/{guild.general}/{said})" in words_of(answer)
    assert words_of(discord.press(CY, answer, "Share")) == "Shared."
    assert any("Shared by Cy" in words_of(post) for post in discord.posts_in(guild.general))

    assert "reported" in words_of(discord.press(CY, answer, "Wrong", answer="It is 30"))
    (notice,) = eventually(lambda: discord.posts_in(ANA))
    assert "It is 30" in words_of(notice)
    assert "Only an admin" in words_of(discord.command(CY, "lore invalidate", reason="it is 30", id=label))
    assert "Invalidated" in words_of(discord.press(ANA, notice, "Invalidate", channel=ANA))
    assert list(diary.texts()) == [said]


def test_every_listed_command_is_registered_and_answers(discord):
    for command in (command for command in CHAT_COMMANDS if command.is_listed):
        options = {parameter.name: "F1" for parameter in command.parameters}
        reply = discord.command(
            ANA, command.name if command.is_top_level else f"lore {command.name}", **options
        )
        assert not any(words in words_of(reply) for words in ("fault", "no such command", "missing")), (
            command.name
        )


def test_posts_threads_forum_posts_edits_deletes_and_reactions_are_captured(discord, diary):
    guild = discord.guild
    first, second = discord.say(BO, "a proposal"), discord.say(BO, "a slip")
    thread = discord.start_thread(guild.general, first)
    reply = discord.say(CY, "a reply", thread)
    post = discord.start_thread(guild.forum)
    discord.say(ANA, "a forum post", post, id=post)
    discord.edit(first, "a better proposal")
    discord.delete(second)
    reaction = {
        "user_id": ANA,
        "channel_id": thread,
        "message_id": reply,
        "emoji": {"id": None, "name": "👍"},
    }
    discord.dispatch("MESSAGE_REACTION_ADD", reaction | {"type": 0})
    eventually(lambda: diary.count(reactions))
    assert diary.texts() == {first: "a better proposal", reply: "a reply", post: "a forum post"}
    assert (diary.message(reply).channel_id, diary.message(reply).thread) == (
        diary.channel(guild.general).id,
        first,
    )

    for deleted in (thread, post):
        discord.dispatch("THREAD_DELETE", guild.channels.pop(deleted))
    eventually(lambda: list(diary.texts()) == [first])
    discord.dispatch("MESSAGE_DELETE_BULK", {"ids": [first], "channel_id": guild.general})
    eventually(lambda: not diary.texts())


def test_a_live_message_and_its_export_are_one_message(discord, diary, cli, tmp_path):
    guild = discord.guild
    thread = discord.start_thread(guild.general)
    said = discord.say(BO, "hello there", thread)
    live = eventually(lambda: diary.message(said))
    channel = {"id": thread, "type": "GuildPublicThread", "categoryId": guild.general, "category": "general"}
    exported = {
        "id": said,
        "timestamp": live.said_at.isoformat(),
        "content": "hello there",
        "author": {"id": BO},
    }
    (tmp_path / "thread.json").write_text(
        json.dumps({"guild": {"id": guild.id}, "channel": channel, "messages": [exported]})
    )
    assert "1 already known" in cli("import", tmp_path / "thread.json").output
    assert diary.count(messages) == 1


def test_a_mention_is_answered_in_a_thread_from_what_everyone_there_may_read(discord, memory, diary):
    guild = discord.guild
    diary.make_fact(discord.say(BO, RETENTION, guild.leads))
    drain(memory)
    in_general, in_leads = (
        discord.say(BO, f"<@{BOT}> {QUESTION}", channel) for channel in (guild.general, guild.leads)
    )
    assert "90" not in words_of(eventually(lambda: discord.posts_in(in_general))[0])
    (answer,) = eventually(lambda: discord.posts_in(in_leads))
    assert "90 days" in words_of(answer) and "Share" not in buttons_of(answer)

    discord.say(BO, f"<@{BOT}> and who decided that?", in_leads)
    eventually(lambda: len(discord.posts_in(in_leads)) == 2)
    discord.fail("start_thread", 403)
    unthreaded = discord.say(BO, f"<@{BOT}> help")
    eventually(
        lambda: any(
            str(p.get("message_reference", {}).get("message_id")) == unthreaded for p in discord.posts
        )
    )


def test_roles_and_overwrites_decide_who_reads(discord, diary):
    guild = discord.guild
    secret, known = (diary.make_fact(discord.say(BO, RETENTION, c)) for c in (guild.leads, guild.general))
    assert [can_read(discord, person, secret) for person in (BO, CY, OWNER)] == [True, False, True]
    assert [choice["value"] for choice in discord.complete(CY, "lore why", id="audit")] == [known]
    assert len(discord.complete(BO, "lore why", id="F")) == 2

    guild.members[BO] = []  # Discord drops the event, but each command comes with the asker's roles
    assert not can_read(discord, BO, secret)
    discord.set_overwrites(guild.general, overwrite(CY, deny=HISTORY, is_member=True))
    assert not can_read(discord, CY, known)
    eventually(lambda: can_read(discord, ANA, known))

    discord.dispatch("GUILD_MEMBER_REMOVE", {"user": user(ANA)})
    eventually(lambda: not diary.person(ANA).is_active)


def test_a_private_thread_needs_membership_and_access_to_its_channel(discord, diary):
    guild = discord.guild
    thread = discord.start_thread(guild.leads, members={BOT, BO, CY})
    label = diary.make_fact(discord.say(BO, RETENTION, thread))
    eventually(lambda: diary.channel(thread).access_expires_at)
    assert [can_read(discord, person, label) for person in (BO, CY, ANA, OWNER)] == [True, False, False, True]

    guild.thread_members[thread].remove(BO)
    discord.dispatch("THREAD_MEMBERS_UPDATE", {"id": thread, "member_count": 2, "removed_member_ids": [BO]})
    assert not can_read(discord, BO, label)


def test_losing_sight_hides_a_channel_and_deleting_it_erases_it(discord, diary):
    guild = discord.guild
    label = diary.make_fact(said := discord.say(BO, RETENTION))
    discord.set_overwrites(guild.general, overwrite(BOT, deny=VIEW, is_member=True))
    eventually(lambda: diary.channel(guild.general).is_hidden)
    assert not can_read(discord, BO, label) and list(diary.texts()) == [said]

    discord.dispatch("CHANNEL_DELETE", guild.channels.pop(guild.general))
    eventually(lambda: not diary.texts())
    discord.dispatch("GUILD_DELETE", {"id": guild.id})
    eventually(lambda: diary.channel(guild.leads).is_hidden)


def test_catch_up_reads_everything_and_then_what_changed_between_sessions(discord_server, running, diary):
    discord, guild, month_ago = discord_server, discord_server.guild, now() - timedelta(days=30)
    old = [guild.write(BO, f"message {n}", at=month_ago + timedelta(minutes=n))["id"] for n in range(230)]
    thread = guild.add_thread(guild.general, old[0], is_archived=True)
    private = guild.add_thread(guild.general, members={BOT, BO}, is_archived=True)
    post = guild.add_thread(guild.forum, is_archived=True)
    for channel in (thread, private, post):
        guild.write(CY, "in a thread", channel)
    agreed = guild.write(
        BO, "agreed?", reactions=[{"emoji": {"id": None, "name": "👍"}, "count": 1, "me": False}]
    )
    guild.reactions[agreed["id"]] = {ANA}
    discord.fail("history", None, 429)
    with running(channels=4):
        assert len(diary.texts()) == 234 and diary.count(reactions) == 1
        assert not discord.posts_in(private)

        late = guild.write(ANA, "a late reply", thread)["id"]
        guild.messages[guild.general][old[5]] |= {"content": "edited", "edited_timestamp": now().isoformat()}
        del guild.messages[guild.general][old[100]]
        began = now()
        discord.end_session()
        diary.wait_until_caught_up(4, since=began)
        texts = diary.texts()
        assert (texts[late], texts[old[5]], old[100] in texts, len(texts)) == (
            "a late reply",
            "edited",
            False,
            234,
        )


def test_two_servers_share_nothing(discord_server, running, diary):
    discord = discord_server
    discord.guilds.append(other := Guild(1))
    with running(channels=6):
        label = diary.make_fact(discord.say(BO, RETENTION))
        assert can_read(discord, CY, label)
        discord.guild = other
        assert not can_read(discord, CY, label)
        assert len(diary.rows(select(messages))) == 1


def test_a_refusal_at_the_start_names_its_cause(discord_server, memory, monkeypatch):
    discord_server.application_flags = 0
    with pytest.raises(PlatformError, match="Message Content Intent"), start_bots(memory):
        pass
    monkeypatch.setenv("TEAMLORE_DISCORD_TOKEN", "stale")
    with pytest.raises(PlatformError, match="refused the token"), start_bots(memory):
        pass


def test_an_event_that_cannot_be_parsed_ends_no_session_and_loses_no_message(discord, diary):
    missed = discord.guild.write(BO, "sent in a form that cannot be parsed")
    discord.dispatch("MESSAGE_CREATE", {"channel_id": missed["channel_id"]})
    heard = discord.say(BO, "and after it")
    eventually(lambda: list(diary.texts()) == [missed["id"], heard])


def test_what_was_deleted_while_the_bot_was_stopped_is_erased(discord_server, running, diary):
    guild, moments = discord_server.guild, (now() - timedelta(days=30 - n) for n in range(30))

    def write(channel=None, **details):
        return guild.write(BO, "hello", channel, at=next(moments), **details)["id"]

    oldest, first, second, newest = write(), write(), write(), write()
    kept, thread = guild.add_thread(guild.general, first), guild.add_thread(guild.general, second)
    post = guild.add_thread(guild.forum, guild.next_id(next(moments)))
    private = guild.add_thread(guild.general, members={BOT, BO})
    reply, last_reply = write(kept), write(kept)
    write(thread), write(post, id=post), write(post), write(private), write(guild.leads)
    with running(channels=4):
        assert len(diary.texts()) == 11

    for channel, message in ((guild.general, oldest), (guild.general, newest), (kept, last_reply)):
        del guild.messages[channel][message]
    guild.channels[kept]["message_count"] = 1
    for channel in (thread, post, private, guild.leads):
        del guild.channels[channel]
    with running(channels=2):
        eventually(lambda: list(diary.texts()) == [first, second, reply])


def test_a_message_that_overtakes_a_page_of_history_is_not_taken_for_deleted(
    discord_server, running, diary, monkeypatch
):
    discord_server.guild.write(BO, "hello", at=now() - timedelta(days=30))
    read_page = DiscordServer.history

    def read_page_slowly(server, scan):
        page = read_page(server, scan)
        if page.has_newest and scan.channel == discord_server.guild.general:
            said = discord_server.say(BO, "just now", at=now() - timedelta(hours=1))  # the clocks differ
            eventually(lambda: diary.message(said))
        return page

    monkeypatch.setattr(DiscordServer, "history", read_page_slowly)
    with running():
        assert list(diary.texts().values()) == ["hello", "just now"]


def test_a_permission_lost_during_a_catch_up_erases_nothing(discord_server, running, diary):
    guild = discord_server.guild
    for number in range(150):
        guild.write(BO, "hello", at=now() - timedelta(days=30, minutes=number))
    with running():
        pass

    class Revoking(dict):
        """Read once, and from then on empty, as Discord answers without the permission."""

        def __iter__(self):
            guild.messages[guild.general] = {}
            return super().__iter__()

    history = guild.messages[guild.general] = Revoking(guild.messages[guild.general])
    with running():
        assert len(diary.texts()) == 150 and guild.messages[guild.general] is not history
