"""The parts of Slack's users, channels and messages that teamlore reads. Exports and the API share them."""

from typing import Annotated

from pydantic import Field

from bot.payload import Identifier, IdentifierOrEmpty, Many, Payload

# Seconds since 1970, kept as text because it is also the message's id.
Timestamp = Annotated[str, Field(pattern=r"^[0-9]{1,11}(\.[0-9]{1,9})?$")]


class Profile(Payload):
    name: str = ""
    real_name: str = ""
    display_name: str = ""


class EnterpriseUser(Payload):
    teams: Many[str] = ()


class SlackUser(Payload):
    id: Identifier
    team_id: IdentifierOrEmpty = ""
    name: str = ""
    real_name: str = ""
    profile: Profile = Profile()
    enterprise_user: EnterpriseUser = EnterpriseUser()
    tz: str | None = None
    deleted: bool = False
    is_bot: bool = False
    is_admin: bool = False
    is_owner: bool = False
    is_primary_owner: bool = False
    is_restricted: bool = False
    is_ultra_restricted: bool = False
    is_stranger: bool = False


class SlackChannel(Payload):
    id: Identifier
    name: str = ""
    creator: IdentifierOrEmpty = ""
    members: frozenset[Identifier] | None = Field(default=None, fail_fast=True)
    is_private: bool = False
    is_im: bool = False
    is_mpim: bool = False
    is_ext_shared: bool = False
    is_member: bool = False
    is_archived: bool = False

    @property
    def is_direct(self) -> bool:
        return self.is_im or self.is_mpim


class AttachmentField(Payload):
    title: str = ""
    value: str = ""


class Block(Payload):
    """A layout block or anything inside one."""

    type: str = ""
    text: "Block | str" = ""
    url: str = ""
    user_id: str = ""
    channel_id: str = ""
    fields: "Many[Block]" = ()
    elements: "Many[Block]" = ()


class Attachment(Payload):
    pretext: str = ""
    title: str = ""
    text: str = ""
    fallback: str = ""
    fields: Many[AttachmentField] = ()
    blocks: Many[Block] = ()
    from_url: str = ""
    is_share: bool = False


class Comment(Payload):
    user: IdentifierOrEmpty = ""
    comment: str = ""


class SharedFile(Payload):
    id: str = ""
    url_private: str = ""
    url_private_download: str = ""
    name: str = ""
    title: str = ""
    initial_comment: Comment = Comment()


class Reaction(Payload):
    name: str
    users: Many[Identifier] = ()


class Stamp(Payload):
    ts: Timestamp | None = None


class SlackMessage(Payload):
    ts: Timestamp
    subtype: str = ""
    user: IdentifierOrEmpty = ""
    user_profile: Profile = Profile()
    bot_id: IdentifierOrEmpty = ""
    bot_profile: Profile = Profile()
    username: str = ""
    text: str = ""
    thread_ts: Timestamp | None = None
    reply_count: int = 0
    latest_reply: Timestamp | None = None
    edited: Stamp = Stamp()
    blocks: Many[Block] = ()
    attachments: Many[Attachment] = ()
    files: Many[SharedFile] = ()
    reactions: Many[Reaction] = ()
    # Before 2018 a file had a message of its own, and comments instead of replies.
    file: SharedFile | None = None
    comment: Comment | None = None
    # How an edit or a deletion names its target: live events use the first two, exports the others.
    message: "SlackMessage | None" = None
    deleted_ts: Timestamp | None = None
    original: Stamp = Stamp()
    original_ts: Timestamp | None = None
