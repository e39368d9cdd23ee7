"""A Discord on loopback: the gateway, the HTTP API and files. It is used like the loopback Slack."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

from tests.support.discord_api import APPLICATION, BOTH_INTENTS, TOKEN, DiscordApi
from tests.support.discord_guild import BOT, Guild, user
from tests.support.discord_rules import buttons_of
from tests.support.loopback import LoopbackServer, eventually

HEARTBEAT, IDENTIFY, RESUME, REQUEST_MEMBERS, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 1, 2, 6, 8, 9, 10, 11
COMMAND, BUTTON, AUTOCOMPLETE, DIALOG = 2, 3, 4, 5


@dataclass
class Exchange:
    began: float = field(default_factory=time.monotonic)
    response: dict | None = None
    replies: list = field(default_factory=list)


class DiscordServer(LoopbackServer):
    """`deadline` is how long the first response to an interaction may take: in Discord itself, 3 seconds."""

    def __init__(self, guilds=1, deadline=30):
        self.guilds = [Guild(number) for number in range(guilds)]
        self.guild = self.guilds[0]  # the one in which people act
        self.deadline = deadline
        self.application_flags = BOTH_INTENTS
        self.page_size = 100
        self.commands, self.posts, self.exchanges = [], [], {}
        self._socket, self._sequence = None, 0
        api = DiscordApi(self)

        async def handle(request):
            return await api.handle(request, self._next_fault)

        routes = [web.route("*", "/api/v10/{path:.*}", handle), web.get("/files/{id}", self._file)]
        super().__init__([*routes, web.get("/gateway", self._gateway)])
        self.gateway_url = self.url.replace("http", "ws") + "/gateway"

    @property
    def environment(self):
        return {
            "TEAMLORE_DISCORD_API_URL": f"{self.url}/api/v10",
            "TEAMLORE_DISCORD_FILES_URL": f"{self.url}/files/",
            "TEAMLORE_DISCORD_TOKEN": TOKEN,
        }

    def dispatch(self, name, data):
        self.loop.run(self.deliver(name, {"guild_id": self.guild.id} | data))

    def dispatch_soon(self, name, data):
        asyncio.get_running_loop().create_task(self.deliver(name, data))

    async def deliver(self, name, data):
        self._sequence += 1
        with suppress(ConnectionError):
            await self._socket.send_json({"op": 0, "t": name, "s": self._sequence, "d": data})

    def end_session(self):
        """The client must identify again, and nothing is replayed."""
        self.loop.run(self._socket.send_json({"op": INVALID_SESSION, "d": False}))

    def say(self, author, content, channel=None, **details):
        message = self.guild.write(author, content, channel, **details)
        self.dispatch("MESSAGE_CREATE", message | {"member": self.guild.member(author)})
        return message["id"]

    def edit(self, message_id, content, channel=None):
        message = self.guild.messages[channel or self.guild.general][message_id]
        message |= {"content": content, "edited_timestamp": datetime.now(UTC).isoformat()}
        self.dispatch("MESSAGE_UPDATE", message)

    def delete(self, message_id, channel=None):
        deleted = self.guild.messages[channel or self.guild.general].pop(message_id)
        self.dispatch("MESSAGE_DELETE", {"id": message_id, "channel_id": deleted["channel_id"]})

    def start_thread(self, parent, first_message=None, **details):
        thread = self.guild.add_thread(parent, first_message, **details)
        self.dispatch("THREAD_CREATE", self.guild.channels[thread] | {"newly_created": True})
        return thread

    def set_overwrites(self, channel, *overwrites):
        self.guild.channels[channel]["permission_overwrites"] = list(overwrites)
        self.dispatch("CHANNEL_UPDATE", self.guild.channels[channel])

    def host(self, name, data):
        """A file to put in a message's `attachments`."""
        file_id = self.guild.next_id()
        self.files[file_id] = data
        url = f"{self.url}/files/{file_id}"
        return {"id": file_id, "filename": name, "size": len(data), "url": url, "proxy_url": url}

    def command(self, person, path, channel=None, **options):
        """Returns the private reply. `path` is as in "lore why"."""
        exchange = self.interact(COMMAND, person, self._filled_in(path, options), channel)
        return eventually(lambda: exchange.replies)[-1]

    def complete(self, person, path, **option):
        exchange = self.interact(AUTOCOMPLETE, person, self._filled_in(path, option, focused=True))
        return eventually(lambda: exchange.response)["data"]["choices"]

    def press(self, person, message, label, channel=None, answer=None):
        """`answer` goes into the dialog that the button opens. A person's id stands for their messages."""
        pressed = {"custom_id": buttons_of(message)[label]["custom_id"], "component_type": 2}
        exchange = self.interact(BUTTON, person, pressed, channel)
        if answer is not None:
            dialog = eventually(lambda: exchange.response)["data"]
            filled = [
                {"type": 1, "components": [dialog["components"][0]["components"][0] | {"value": answer}]}
            ]
            exchange = self.interact(
                DIALOG, person, {"custom_id": dialog["custom_id"], "components": filled}, channel
            )
        return eventually(lambda: exchange.replies)[-1]

    def interact(self, kind, person, data, channel=None):
        guild, token = self.guild, f"token{len(self.exchanges)}"
        self.exchanges[token] = Exchange()
        interaction = {"id": guild.next_id(), "application_id": APPLICATION, "type": kind, "token": token}
        interaction |= {"version": 1, "attachment_size_limit": 2**20, "data": data}
        if channel == person:
            interaction |= {"user": user(person), "channel": {"id": person, "type": 1, "recipients": []}}
        else:
            member = guild.member(person) | {"permissions": str(guild.roles[guild.id])}
            interaction |= {
                "guild_id": guild.id,
                "member": member,
                "channel": guild.channels[channel or guild.general],
            }
        self.loop.run(self.deliver("INTERACTION_CREATE", interaction))
        return self.exchanges[token]

    def posts_in(self, channel):
        return [post for post in self.posts if post["channel_id"] == channel]

    def _filled_in(self, path, options, **extra):
        """Only what the bot has registered can be typed."""
        name, *subcommand = path.split()
        registered = next(command for command in self.commands if command["name"] == name)
        filled = [{"type": 3, "name": key, "value": value} | extra for key, value in options.items()]
        if subcommand:
            registered = next(option for option in registered["options"] if option["name"] == subcommand[0])
            filled = [{"type": 1, "name": subcommand[0], "options": filled}]
        assert options.keys() <= {option["name"] for option in registered["options"]}
        return {"id": "1", "type": 1, "name": name, "options": filled}

    async def _file(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _gateway(self, request):
        socket = self._socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            sent = frame.json()
            if sent["op"] == HEARTBEAT:
                await socket.send_json({"op": HEARTBEAT_ACK})
            elif sent["op"] == IDENTIFY:
                await self._identified(socket)
            elif sent["op"] == RESUME:
                await socket.send_json({"op": INVALID_SESSION, "d": False})
            elif sent["op"] == REQUEST_MEMBERS:
                guild = next(guild for guild in self.guilds if guild.id == str(sent["d"]["guild_id"]))
                chunk = {"chunk_index": 0, "chunk_count": 1, "nonce": sent["d"].get("nonce")}
                members = [guild.member(person) for person in guild.members]
                await self.deliver("GUILD_MEMBERS_CHUNK", chunk | {"guild_id": guild.id, "members": members})
        return socket

    async def _identified(self, socket):
        if self.application_flags != BOTH_INTENTS:
            await socket.close(code=4014)
            return
        guilds = [{"id": guild.id, "unavailable": True} for guild in self.guilds]
        session = {"session_id": "session", "resume_gateway_url": self.gateway_url}
        await self.deliver("READY", session | {"user": user(BOT), "guilds": guilds})
        for guild in self.guilds:
            await self.deliver("GUILD_CREATE", guild.created())
