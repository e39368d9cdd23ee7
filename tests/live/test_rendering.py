import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands.reply import Block, Button, Shape, Span, Tone, block, strong
from bot.discord import embeds
from bot.slack import blocks as block_kit
from tests.support import discord_rules, slack_rules

PIECES = [
    "<!channel>",
    "@everyone",
    "<@900000000000000001>",
    "&",
    ">",
    "*",
    "_",
    "`",
    "\n",
    " ",
    "a",
    "字",
    "](x)",
    "\ud800",
]
texts = st.builds(
    lambda parts, times: "".join(parts) * times,
    st.lists(st.sampled_from(PIECES), max_size=6),
    st.sampled_from([1, 1, 40, 900]),
)
urls = st.sampled_from([None, None, "https://example.org/a?b=1&c=|>)", "javascript:alert(1)"])
buttons = st.builds(
    Button, st.sampled_from(["Why", "x" * 200]), st.just("why"), st.sampled_from(["", "F1", "k" * 300])
)
spans = st.builds(Span, texts, st.sampled_from(Tone), urls)
blocks = st.builds(
    Block,
    st.sampled_from(Shape),
    st.tuples(st.just(Span("x ")), spans, spans),
    st.lists(buttons, max_size=3).map(tuple),
)


def in_pages(reply, fitting):
    more = block(Shape.NOTE, buttons=(Button("More", "more", "token"),))
    while reply:
        count = fitting(reply)
        yield [*reply[:count], more]
        reply = reply[count:]


@settings(max_examples=40)
@given(st.lists(blocks, min_size=1, max_size=12))
def test_any_reply_stays_within_each_platforms_rules(reply):
    for page in in_pages(reply, block_kit.fitting):
        assert list(slack_rules.faults_in(block_kit.message(page))) == []

    async def as_sent(page):
        rendered = embeds.message(page, 1, embeds.ButtonIds())
        parts = {"embeds": [rendered["embed"].to_dict()], "components": rendered["view"].to_components()}
        return parts | {"allowed_mentions": rendered["allowed_mentions"].to_dict()}

    for page in in_pages(reply, embeds.fitting):
        assert list(discord_rules.faults_in(asyncio.run(as_sent(page)))) == []


def test_ordinary_words_pass_unchanged_and_markup_does_not():
    line = [block(Shape.TEXT, strong("Set max_age_days at https://example.org/a_b_c "), "now")]
    assert (
        slack_rules.words_of(block_kit.message(line)) == "*Set max_age_days at https://example.org/a_b_c* now"
    )
    assert embeds.escape("# [a](https://example.org/a_b) *c*") == r"\# \[a\](https://example.org/a_b) \*c\*"


def test_a_button_too_long_for_its_id_keeps_its_meaning():
    ids, pressed = embeds.ButtonIds(), embeds.Pressed(1, "merge", "a-long-name " * 20)
    assert ids.decode(ids.encode(pressed)) == pressed
