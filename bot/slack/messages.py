"""Slack's users, channels and messages as diary events, for exports and the live bot alike."""

from collections.abc import Iterable
from datetime import UTC, datetime

from bot.slack.markup import Names, plain_text
from bot.slack.payloads import Attachment, Block, SlackChannel, SlackMessage, SlackUser, Stamp
from memory.diary.events import ChannelInfo, Deleted, PersonInfo, Posted, Reacted, Visibility

SLACKBOT = "USLACKBOT"
# Slack forwards a signed-in reader from here to their own workspace.
ANY_WORKSPACE_URL = "https://slack.com/"
# Every other subtype is a notice that Slack or an app wrote.
_WRITTEN_BY_PEOPLE = frozenset(
    {"", "file_comment", "file_share", "me_message", "message_changed", "reply_broadcast", "thread_broadcast"}
)


def person_info(user: SlackUser, team_id: str) -> PersonInfo:
    is_outsider = bool(user.team_id) and team_id not in (user.team_id, *user.enterprise_user.teams)
    handle = user.name or user.profile.display_name or user.id
    return PersonInfo(
        external_id=user.id,
        handle=handle,
        name=user.real_name or user.profile.real_name or user.profile.display_name or handle,
        is_bot=user.is_bot or user.id == SLACKBOT,
        is_guest=user.is_restricted or user.is_ultra_restricted or user.is_stranger or is_outsider,
        is_admin=(user.is_admin or user.is_owner or user.is_primary_owner) and not is_outsider,
        is_active=not user.deleted,
        timezone=user.tz,
    )


def channel_info(channel: SlackChannel) -> ChannelInfo:
    return ChannelInfo(
        external_id=channel.id,
        name=channel.name or channel.id,
        visibility=Visibility.MEMBERS if channel.is_private or channel.is_direct else Visibility.WORKSPACE,
        members=channel.members,
        managers=frozenset({channel.creator} if channel.creator else ()),
        is_shared=channel.is_ext_shared,
    )


def unlisted_author(message: SlackMessage) -> PersonInfo:
    """The author as far as the message tells. Nothing says that they are a member, so they are a guest."""
    message = message.message or message
    author, profile = _author_id(message), message.user_profile
    is_bot = author == SLACKBOT or not (message.user or message.comment)
    bot_name = (message.bot_profile.name or message.username) if is_bot else ""
    handle = profile.name or bot_name or ("slackbot" if author == SLACKBOT else author)
    name = profile.real_name or profile.display_name or handle
    return PersonInfo(author, handle, name, is_bot=is_bot, is_guest=True)


def message_events(
    message: SlackMessage, channel: str, names: Names, workspace_url: str = ANY_WORKSPACE_URL
) -> list[Posted | Deleted | Reacted]:
    """What one message, edit or deletion tells the diary. A message with nothing to read gives nothing."""
    current = _as_it_now_stands(message)
    if current.subtype in ("message_deleted", "tombstone"):
        return [Deleted(channel, current.deleted_ts or current.ts, time_of(message.ts))]
    text = plain_text(_markup(current), names).strip()
    if not text and not current.edited.ts:
        return []
    thread = current.thread_ts if current.thread_ts != current.ts else None
    posted = Posted(
        channel=channel,
        source_id=current.ts,
        author=_author_id(current),
        said_at=time_of(current.ts),
        text=text,
        thread=thread,
        edited_at=time_of(current.edited.ts) if current.edited.ts else None,
        url=permalink(channel, current.ts, thread, workspace_url),
        is_automatic=_is_automatic(current),
    )
    reactions = [
        Reacted(channel, posted.source_id, person, emoji_name(reaction.name), posted.said_at)
        for reaction in current.reactions
        for person in reaction.users
    ]
    return [posted, *reactions]


def time_of(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def emoji_name(reaction: str) -> str:
    """Without the skin tone, as in "+1::skin-tone-3"."""
    return reaction.partition("::")[0]


def permalink(channel: str, ts: str, thread: str | None, workspace_url: str = ANY_WORKSPACE_URL) -> str:
    url = f"{workspace_url.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
    return f"{url}?thread_ts={thread}&cid={channel}" if thread else url


def _as_it_now_stands(message: SlackMessage) -> SlackMessage:
    if message.message:
        return message.message
    # In an export's record of an edit or a deletion, `ts` is the time of the change.
    if target := message.original_ts or message.original.ts:
        return message.model_copy(update={"ts": target, "edited": Stamp(ts=message.ts)})
    return message


def _author_id(message: SlackMessage) -> str:
    commenter = message.comment.user if message.comment else ""
    return commenter or message.user or message.bot_id or SLACKBOT


def _is_automatic(message: SlackMessage) -> bool:
    return bool(message.bot_id) or message.subtype not in _WRITTEN_BY_PEOPLE


def _markup(message: SlackMessage) -> str:
    if message.comment:
        return message.comment.comment
    if message.file and message.subtype == "file_share":
        # Slack wrote this `text` ("... uploaded a file"); the person wrote the comment.
        parts, files = [message.file.initial_comment.comment], [message.file]
    else:
        parts, files = [message.text or _blocks_markup(message.blocks)], list(message.files)
    for attachment in message.attachments:
        if attachment.is_share:
            parts += [f"> {line}" for line in attachment.text.splitlines()]
        elif _is_automatic(message) and not attachment.from_url:  # a link preview is nobody's words
            parts.append(_attachment_markup(attachment))
    parts += [f"[file: {file.title or file.name}]" for file in files if file.title or file.name]
    return _lines(parts)


def _attachment_markup(attachment: Attachment) -> str:
    fields = [f"{field.title}: {field.value}".strip(": ") for field in attachment.fields]
    parts = [
        attachment.pretext,
        attachment.title,
        attachment.text,
        *fields,
        _blocks_markup(attachment.blocks),
    ]
    return _lines(parts) or attachment.fallback


def _blocks_markup(blocks: Iterable[Block]) -> str:
    return _lines(_block_markup(block) for block in blocks if block.type != "actions")


def _block_markup(block: Block) -> str:
    if block.user_id:
        return f"<@{block.user_id}>"
    if block.channel_id:
        return f"<#{block.channel_id}>"
    if block.type in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
        quote_mark = "> " if block.type == "rich_text_quote" else ""
        return quote_mark + "".join(_block_markup(element) for element in block.elements)
    own = block.text if isinstance(block.text, str) else _block_markup(block.text)
    return _lines([own or block.url, _blocks_markup(block.fields + block.elements)])


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(part for part in parts if part)
