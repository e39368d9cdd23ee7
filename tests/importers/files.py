"""Small files in each format, and a way to read everything in one."""

import io
import json
import zipfile
from dataclasses import dataclass
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from bot.importers.recognise import open_sources
from bot.importers.source import Assumed, Skipped, Unreadable
from memory.diary.events import ChannelInfo, PersonInfo, Posted

UTC_ZONE = ZoneInfo("UTC")


@dataclass
class Reading:
    workspaces: list
    items: list

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    @property
    def posts(self):
        return self.of(Posted)

    @property
    def said(self):
        return [(post.author, post.text) for post in self.posts]

    @property
    def people(self):
        return {person.external_id: person for person in self.of(PersonInfo)}

    @property
    def channels(self):
        return {channel.external_id: channel for channel in self.of(ChannelInfo)}

    @property
    def problems(self):
        return [f"{problem.place}: {problem.problem}" for problem in self.of(Unreadable)]

    @property
    def notes(self):
        return [assumed.note for assumed in self.of(Assumed)]

    def skipped(self, reason):
        return sum(item.count for item in self.of(Skipped) if item.reason == reason)


def read(path, timezone=UTC_ZONE, **hints):
    sources = list(open_sources(path, timezone=timezone, **hints))
    return Reading([source.workspace for source in sources], [item for s in sources for item in s.items])


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def write_folder(folder, files):
    for name, content in files.items():
        write(folder / name, content)
    return folder


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def word_xml(text):
    """Blank lines part paragraphs, and other line ends become breaks."""
    body = "".join(
        "<w:p>"
        + "<w:r><w:br/></w:r>".join(f"<w:r><w:t>{escape(line)}</w:t></w:r>" for line in lines)
        + "</w:p>"
        for lines in (paragraph.split("\n") for paragraph in text.split("\n\n"))
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'


def word_document(xml):
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": xml})


def slack_message(second, text, user="UANA", **fields):
    return {"type": "message", "ts": f"{1709632800 + second}.000100", "user": user, "text": text} | fields


def slack_export(*messages, **other_files):
    return {
        "users.json": [
            {"id": "UANA", "team_id": "T1", "name": "ana", "real_name": "Ana Ruiz", "tz": "Europe/Madrid"},
            {
                "id": "UBO",
                "team_id": "T1",
                "name": "bo",
                "profile": {"real_name": "Bo Chen"},
                "is_admin": True,
            },
        ],
        "channels.json": [{"id": "C1", "name": "général", "creator": "UBO", "members": ["UANA", "UBO"]}],
        "groups.json": [{"id": "G1", "name": "layoffs", "members": ["UBO"]}],
        "général/2024-03-05.json": list(messages) or [slack_message(0, "Retention is 30 days")],
    } | other_files


def discord_message(number, content, **fields):
    return {
        "id": str(number),
        "type": "Default",
        "timestamp": "2024-03-05T11:00:00.25+01:00",
        "timestampEdited": None,
        "content": content,
        "author": {"id": "7", "name": "ana", "nickname": "Ana R", "isBot": False},
    } | fields


def discord_export(*messages, guild="900", **channel):
    return {
        "guild": {"id": guild, "name": "Kite club"},
        "channel": {
            "id": "10",
            "type": "GuildTextChat",
            "categoryId": "5",
            "category": "Text",
            "name": "plans",
        }
        | channel,
        "messages": list(messages) or [discord_message(1, "We fly on Sunday")],
    }


def json_line(number=1, **fields):
    line = {
        "id": f"m{number}",
        "channel": "ops",
        "author": "Ana",
        "time": "2024-03-05T14:30:00Z",
        "text": "Hi",
    }
    return json.dumps(line | fields, ensure_ascii=False) + "\n"


ZOOM_VTT = """WEBVTT

1
00:00:05.000 --> 00:00:07.500
Ana Ruiz: So we move the launch

2
00:00:07.900 --> 00:00:09.000
Ana Ruiz: to the ninth of May.

3
00:01:02.000 --> 00:01:04.000
Bo Chen: Agreed, I'll tell R&D.
"""
SPEECH = [("Ana Ruiz", "So we move the launch to the ninth of May."), ("Bo Chen", "Agreed, I'll tell R&D.")]
ZOOM_CHAT = (
    "00:00:20\tCy (QA):\tThe checklist is in the wiki\r\n"
    '00:00:25\tBo Chen:\tReacted to "The checklist is in ..." with 👍\r\n'
    '00:00:31\tBo Chen:\tReplying to "The checklist is in ..."\n\nWhich page?\nI see two\r\n'
)
