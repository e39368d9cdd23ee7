"""The HTTP API of the loopback Discord."""

import json
import re
import time

from aiohttp import web

from tests.support.discord_guild import BOT, HISTORY, LONG_AGO, OWNER, PRIVATE_THREAD, user
from tests.support.discord_rules import faults_in, faults_in_command

TOKEN = "loopback-discord-token"
APPLICATION = "700000000000000000"
BOTH_INTENTS = 1 << 15 | 1 << 19


class DiscordError(Exception):
    pass


def answer(data, status=200, **headers):
    """discord.py takes only this exact content type."""
    return web.Response(
        body=json.dumps(data).encode(), status=status, headers={"Content-Type": "application/json", **headers}
    )


class DiscordApi:
    def __init__(self, server):
        self._server = server
        self._routes = {
            "GET users/@me": lambda _: user(BOT),
            "GET users/@me/guilds": self.guilds,
            r"GET users/(\d+)": lambda _, user_id: user(user_id),
            "POST users/@me/channels": self.open_dm,
            "GET oauth2/applications/@me": self.application,
            "GET gateway/bot": self.gateway,
            r"PUT applications/\d+/commands": self.register,
            r"GET channels/(\d+)": lambda _, channel: self._guild_of(channel).channels[channel],
            r"GET channels/(\d+)/messages": self.history,
            r"POST channels/(\d+)/messages": self.post,
            r"POST channels/(\d+)/messages/(\d+)/threads": self.start_thread,
            r"GET channels/(\d+)/messages/(\d+)/reactions/.+": self.reactors,
            r"GET channels/(\d+)/(?:users/@me/)?threads/archived/(\w+)": self.archived,
            r"GET channels/(\d+)/thread-members": self.thread_members,
            r"POST interactions/\d+/(\w+)/callback": self.callback,
            r"PATCH webhooks/\d+/(\w+)/messages/@original": self.edit_reply,
        }

    async def handle(self, request, next_fault):
        line = f"{request.method} {request.match_info['path']}"
        if (
            not re.search("interactions|webhooks", line)
            and request.headers.get("Authorization") != f"Bot {TOKEN}"
        ):
            return answer({"code": 0, "message": "401: Unauthorized"}, 401)
        handler, found = next((h, m) for route, h in self._routes.items() if (m := re.fullmatch(route, line)))
        if fault := next_fault(handler.__name__):
            return answer({"code": 0, "retry_after": 0.05, "global": False}, fault, Via="loopback")
        try:
            return answer(
                handler(await request.json() if request.can_read_body else request.query, *found.groups())
            )
        except DiscordError as error:
            return answer({"code": error.args[1], "message": "Refused"}, error.args[0])

    def application(self, _):
        described = {"id": APPLICATION, "name": "teamlore", "description": "", "icon": None, "verify_key": ""}
        private = {"bot_public": False, "bot_require_code_grant": False}
        return described | private | {"owner": user(OWNER), "flags": self._server.application_flags}

    def guilds(self, _):
        return [{"id": g.id, "name": "Acme", "permissions": str(g.roles[g.id])} for g in self._server.guilds]

    def gateway(self, _):
        return {"url": self._server.gateway_url, "shards": 1, "session_start_limit": {}}

    def register(self, commands):
        self._refuse_if([fault for command in commands for fault in faults_in_command(command)])
        self._server.commands = commands
        return commands

    def history(self, asked, channel):
        guild = self._guild_of(channel)
        self._refuse_if(int(asked["limit"]) > 100 and ["a page of over 100 messages"])
        overwrites = guild.channels[channel]["permission_overwrites"]
        if any(one["id"] == BOT and int(one["deny"]) & HISTORY for one in overwrites):
            return []
        said = guild.messages[channel]
        older = sorted(
            (id_ for id_ in list(said) if int(id_) < int(asked.get("before", 2**63))),
            key=int,
        )
        return [said[id_] for id_ in older[::-1][: min(int(asked["limit"]), self._server.page_size)]]

    def reactors(self, asked, channel, message):
        people = sorted(self._guild_of(channel).reactions[message])
        return [user(person) for person in people if int(person) > int(asked.get("after", 0))]

    def archived(self, _, channel, kind):
        threads = (t for t in self._guild_of(channel).threads(is_archived=True) if t["parent_id"] == channel)
        wanted = [thread for thread in threads if (thread["type"] == PRIVATE_THREAD) == (kind == "private")]
        return {"threads": wanted, "members": [], "has_more": False}

    def thread_members(self, _, thread):
        inside = self._guild_of(thread).thread_members[thread]
        return [
            {"id": thread, "user_id": person, "join_timestamp": LONG_AGO, "flags": 0} for person in inside
        ]

    def start_thread(self, _, channel, message):
        guild = self._guild_of(channel)
        return guild.channels[guild.add_thread(channel, message)]

    def open_dm(self, asked):
        """Here a direct conversation has its person's id."""
        return {"id": str(asked["recipient_id"]), "type": 1, "recipients": [user(str(asked["recipient_id"]))]}

    def post(self, message, channel):
        self._refuse_if(list(faults_in(message)))
        self._server.posts.append(message | {"channel_id": channel})
        if channel in self._server.guild.members:
            return self._unlisted_message()
        guild = self._guild_of(channel)
        written = guild.write(BOT, "", channel, embeds=message["embeds"])
        self._server.dispatch_soon("MESSAGE_CREATE", written | {"guild_id": guild.id})
        return written

    def callback(self, response, token):
        exchange, data = self._server.exchanges[token], response.get("data") or {}
        is_late = time.monotonic() - exchange.began > self._server.deadline
        self._refuse_if((is_late or exchange.response) and ["an interaction was answered late, or twice"])
        self._refuse_if(
            response["type"] in (4, 5) and data.get("flags") != 64 and ["a reply was not private"]
        )
        choices = data.get("choices", ())
        self._refuse_if(
            (len(choices) > 25 or any(len(c["name"]) > 100 for c in choices)) and ["too many choices"]
        )
        exchange.response = response
        if response["type"] == 4:
            exchange.replies.append(data)
        return {"interaction": {"id": "1", "type": 2}}

    def edit_reply(self, message, token):
        exchange = self._server.exchanges[token]
        self._refuse_if(
            list(faults_in(message)) if exchange.response else ["a reply came before its deferral"]
        )
        exchange.replies.append(message)
        return self._unlisted_message()

    def _unlisted_message(self):
        guild = self._server.guild
        return {
            "id": guild.next_id(),
            "channel_id": guild.general,
            "author": user(BOT),
            "content": "",
            "type": 0,
        }

    def _guild_of(self, channel):
        for guild in self._server.guilds:
            if channel in guild.channels:
                return guild
        raise DiscordError(404, 10003)

    def _refuse_if(self, faults):
        if faults:
            self._server.violations += faults
            raise DiscordError(400, 50035)
