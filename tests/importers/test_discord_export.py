import json
from datetime import UTC, datetime

import pytest

from memory.diary.events import ChannelInfo, Reacted, Visibility
from tests.importers.files import discord_export, discord_message, read, write


@pytest.fixture
def export(tmp_path):
    return lambda content: read(write(tmp_path / "plans [10].json", content))


def test_a_channel_is_the_operators_and_keeps_replies_and_reactions(export):
    bo = {"id": "8", "name": "bo"}
    reading = export(
        discord_export(
            discord_message(1, "Sunday?", reactions=[{"emoji": {"name": "👍"}, "count": 3, "users": [bo]}]),
            discord_message(2, "Yes <@8>", type="Reply", mentions=[bo], reference={"messageId": "1"}),
            discord_message(
                3, "Pinned a message.", type="ChannelPinnedMessage", reference={"messageId": "1"}
            ),
        )
    )
    question, reply, pin = reading.posts
    assert reading.channels == {"10": ChannelInfo("10", "plans", Visibility.OPERATOR)}
    assert question.said_at == datetime(2024, 3, 5, 10, 0, 0, 250000, UTC)
    assert question.url == "https://discord.com/channels/900/10/1"
    assert (reply.text, reply.reply_to, reply.is_automatic) == ("Yes @bo", "1", False)
    assert (pin.reply_to, pin.is_automatic) == (None, True)
    assert reading.of(Reacted) == [Reacted("10", "1", "8", "👍", question.said_at)]
    assert reading.skipped("reactions naming nobody") == 2
    assert (reading.people["7"].handle, reading.people["7"].name) == ("ana", "Ana R")


@pytest.mark.parametrize(
    ("kind", "channel", "name", "thread"),
    [
        ("GuildPublicThread", "5", "Text", "10"),
        ("GuildPrivateThread", "10", "plans", None),
        ("DirectGroupTextChat", "10", "plans", None),
    ],
)
def test_only_a_public_thread_joins_its_parent(export, kind, channel, name, thread):
    reading = export(discord_export(type=kind))
    assert reading.channels == {channel: ChannelInfo(channel, name, Visibility.OPERATOR)}
    assert (reading.posts[0].channel, reading.posts[0].thread) == (channel, thread)


def test_embeds_are_a_bots_words_and_never_a_persons(export):
    embeds = [{"title": "Wind", "description": "20 knots"}]
    bot = {"id": "9", "name": "weather", "isBot": True}
    messages = discord_message(1, "look", embeds=embeds), discord_message(2, "", embeds=embeds, author=bot)
    assert export(discord_export(*messages)).said == [("7", "look"), ("9", "Wind\n20 knots")]


def test_the_order_of_fields_does_not_matter(export):
    assert export(dict(reversed(discord_export().items()))) == export(discord_export())


def test_an_interrupted_export_keeps_what_it_has(export):
    whole = json.dumps(discord_export(discord_message(1, "one"), {"id": "2"}, discord_message(3, "three")))
    reading = export(whole[:-40])
    assert reading.said == [("7", "one")]
    assert 'record 2: "timestamp" is missing' in reading.problems[0]
    assert "cut short" in reading.problems[1]
