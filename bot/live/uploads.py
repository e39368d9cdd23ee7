"""Imports the transcripts that people upload. Each belongs to the channel that it was uploaded in."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import PurePath

import httpx
from pydantic import HttpUrl

from bot.importers.ingest import Audience, Tally, ingest
from bot.importers.limits import MAX_TRANSCRIPT_BYTES, spell_size
from bot.importers.meetings.transcripts import SUFFIXES
from bot.importers.recognise import read_transcript
from bot.live.failures import in_words
from bot.live.platform import PlatformAdapter, PlatformError
from memory import outbox
from memory.bootstrap import Memory
from memory.capture import uploads
from memory.capture.uploads import Upload
from memory.db.columns import now
from memory.diary.events import ChannelInfo
from memory.errors import BadInputError

DOWNLOAD_SECONDS = 30
ANNOUNCED_FOR = timedelta(hours=1)  # older uploads, found in history, are imported without a word
_CAPTIONS = (".sbv", ".srt", ".vtt")


def may_be_transcript(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def download(url: str, hosts: Iterable[HttpUrl], headers: Mapping[str, str] | None = None) -> bytes:
    """Follows no redirect, so neither the request nor the token can be led anywhere else."""
    if _origin(url) not in {_origin(str(host)) for host in hosts}:
        raise BadInputError("The file is not on the platform's own host.")
    data = bytearray()
    try:
        with httpx.stream("GET", url, headers=headers, timeout=DOWNLOAD_SECONDS) as response:
            if response.status_code != httpx.codes.OK:
                raise PlatformError(f"The download failed with HTTP {response.status_code}.")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_TRANSCRIPT_BYTES:
                    raise BadInputError(f"A transcript has at most {spell_size(MAX_TRANSCRIPT_BYTES)}.")
    except httpx.HTTPError as error:
        raise PlatformError(f"The download failed ({type(error).__name__}).") from None
    return bytes(data)


def import_next_upload(memory: Memory, platform: PlatformAdapter, workspace_id: int) -> bool:
    with memory.store.read() as connection:
        upload = uploads.next_upload(connection, workspace_id)
    if upload is None:
        return False
    try:
        _import(memory, upload, platform.download(upload.url))
    except BadInputError as error:
        # Most text files and documents are not transcripts, and nobody needs to be told so.
        _settle(memory, upload, str(error), is_announced=upload.name.lower().endswith(_CAPTIONS))
    except Exception as error:
        with memory.store.write() as connection:
            will_retry = uploads.retry_later(connection, upload)
        if not will_retry:
            _settle(memory, upload, in_words("import the file", error))
    else:
        _settle(memory, upload)
    return True


def _import(memory: Memory, upload: Upload, data: bytes) -> None:
    source = read_transcript(
        upload.name,
        data,
        timezone=memory.settings.timezone,
        audience_id=upload.channel_id,
        saved_at=upload.said_at.timestamp(),
    )
    items = list(source.items)
    meeting = next(item.external_id for item in items if isinstance(item, ChannelInfo))
    with memory.store.write() as connection:
        is_wanted = uploads.claim_meeting(connection, upload, meeting)
    if is_wanted:
        ingest(memory.store, replace(source, items=iter(items)), Tally(), Audience(upload.channel_id))
        with memory.store.write() as connection:
            uploads.erase_if_unclaimed(connection, meeting)


def _settle(memory: Memory, upload: Upload, error: str | None = None, *, is_announced: bool = True) -> None:
    with memory.store.write() as connection:
        uploads.settle(connection, upload, error)
        if is_announced and upload.said_at > now() - ANNOUNCED_FOR:
            notice = outbox.Notice(f"upload:{upload.id}", "uploaded", str(upload.id))
            outbox.queue(connection, replace(notice, channel_id=upload.channel_id, thread=upload.thread))


def _origin(url: str) -> tuple[str, str, int | None]:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        raise BadInputError("The file has no valid address.") from None
    return parsed.scheme, parsed.host, parsed.port
