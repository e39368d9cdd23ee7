"""A Slack on loopback: the Web API, Socket Mode, response URLs and files.

with SlackServer() as slack:
    ...  # start teamlore with `slack.environment`, in this process or another
    slack.wait_until_connected()
    slack.say("UBO", "Retention is 30 days")  # returns once acknowledged
    reply = slack.command("UCY", "/recall how long is retention?")
    assert "30 days" in words_of(reply) and not slack.violations
"""

import asyncio
import json
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count

from aiohttp import WSMsgType, web

from tests.support.loopback import LoopbackServer, eventually
from tests.support.slack_rules import buttons_of, faults_in
from tests.support.slack_workspace import BOT, BOT_ID, SlackError, Workspace

APP_TOKEN = "xapp-loopback"


class SlackServer(LoopbackServer):
    """`deadline` is how long an acknowledgement or a trigger may take: in Slack itself, 3 seconds."""

    def __init__(self, teams=("T1",), deadline=30):
        self.teams = {team_id: Workspace(team_id) for team_id in teams}
        self.team = self.teams[teams[0]]  # the one in which people act
        self.deadline = deadline
        self.unacked = {}  # envelopes, by id
        self.ack_seconds = {}
        self.posts, self.views = [], []
        self.connections = 0
        self._responses = defaultdict(list)
        self._sent_at, self._triggers, self._sockets = {}, {}, []
        self._ids = count(1)
        super().__init__(
            [
                web.route("*", "/api/{method}", self._api),
                web.get("/socket", self._socket),
                web.post("/respond/{id}", self._respond),
                web.get("/files/{id}", self._file),
            ]
        )

    @property
    def environment(self):
        return {
            "TEAMLORE_SLACK_API_URL": f"{self.url}/api/",
            "TEAMLORE_SLACK_FILES_URL": f"{self.url}/files/",
            "TEAMLORE_SLACK_BOT_TOKEN": ",".join(team.token for team in self.teams.values()),
            "TEAMLORE_SLACK_APP_TOKEN": APP_TOKEN,
        }

    @property
    def is_connected(self):
        return bool(self._sockets)

    def wait_until_connected(self, seconds=120):
        eventually(lambda: self.is_connected, seconds)

    def drop(self, *, politely=False):
        """Cuts the connection, or asks the client to make a new one."""
        self.loop.run(self._drop(politely))

    def redeliver(self):
        """Sends every unacknowledged event again, and returns how many there were."""
        events = [one for one in self.unacked.copy().values() if one["type"] == "events_api"]
        for envelope in events:
            envelope["retry_attempt"] += 1
        self.loop.run(self.deliver(events))
        return len(events)

    def envelope(self, kind, payload):
        """Counts as unacknowledged from now on, whether or not anyone is connected."""
        envelope = {
            "envelope_id": f"e{next(self._ids)}",
            "type": kind,
            "payload": payload,
            "retry_attempt": 0,
        }
        self.unacked[envelope["envelope_id"]] = envelope
        return envelope

    def send(self, kind, payload, *, wait=True):
        envelope = self.envelope(kind, payload)
        self.loop.run(self.deliver([envelope]))
        if wait:
            eventually(lambda: envelope["envelope_id"] not in self.unacked)
        return envelope["envelope_id"]

    async def deliver(self, envelopes):
        for envelope in envelopes:
            self._sent_at[envelope["envelope_id"]] = time.monotonic()
            with suppress(IndexError, ConnectionError):
                await self._sockets[-1][0].send_json(envelope)

    def callback(self, event):
        team_id = self.team.team_id
        return {
            "type": "event_callback",
            "team_id": team_id,
            "authorizations": [{"team_id": team_id, "user_id": BOT, "is_bot": True}],
            "event": {"event_ts": self.team.stamp()} | event,
        }

    def push(self, event, *, wait=True):
        """Returns the envelope's id."""
        return self.send("events_api", self.callback(event), wait=wait)

    def located(self, message, channel):
        described = self.team.channels[channel]
        kind = "im" if described.get("is_im") else "group" if described["is_private"] else "channel"
        return message | {"type": "message", "channel": channel, "channel_type": kind}

    def say(self, user, text, channel="CGENERAL", *, wait=True, **details):
        """Returns the message's ts."""
        message = self.team.write(user, text, channel, **details)
        self.push(self.located(message, channel), wait=wait)
        if f"<@{BOT}>" in text:
            self.push(message | {"type": "app_mention", "channel": channel}, wait=wait)
        return message["ts"]

    def edit(self, ts, text, channel="CGENERAL", *, wait=True):
        message = self.team.messages[channel][ts]
        message |= {"text": text, "edited": {"user": message["user"], "ts": self.team.stamp()}}
        change = {"subtype": "message_changed", "ts": self.team.stamp(), "message": dict(message)}
        self.push(self.located(change, channel), wait=wait)

    def delete(self, ts, channel="CGENERAL", *, wait=True):
        del self.team.messages[channel][ts]
        deletion = {"subtype": "message_deleted", "ts": self.team.stamp(), "deleted_ts": ts}
        self.push(self.located(deletion, channel), wait=wait)

    def react(self, user, ts, emoji="+1", channel="CGENERAL", *, kind="reaction_added", wait=True):
        item = {"type": "message", "channel": channel, "ts": ts}
        self.push({"type": kind, "user": user, "reaction": emoji, "item": item}, wait=wait)

    def host(self, name, data):
        """A file to put in a message's `files`."""
        file_id = f"F{next(self._ids)}"
        self.files[file_id] = data
        return {"id": file_id, "name": name, "url_private_download": f"{self.url}/files/{file_id}"}

    def command(self, user, typed, channel="CGENERAL"):
        """Returns the private reply."""
        name, _, text = typed.partition(" ")
        url, replies = self._response_url()
        where = {"team_id": self.team.team_id, "user_id": user, "channel_id": channel, "response_url": url}
        self.send("slash_commands", where | {"command": name, "text": text}, wait=False)
        return eventually(lambda: replies)[0]

    def press(self, user, message, label, channel="CGENERAL", answer=None):
        """Returns the private reply. `answer` goes into the dialog that the button opens."""
        url, replies = self._response_url()
        trigger, opened = f"t{next(self._ids)}", len(self.views)
        self._triggers[trigger] = time.monotonic()
        who = {"team": {"id": self.team.team_id}, "user": {"id": user, "team_id": self.team.team_id}}
        where = {"channel": {"id": channel}, "container": {"thread_ts": message.get("thread_ts")}}
        pressed = {"actions": [buttons_of(message)[label]], "trigger_id": trigger, "response_url": url}
        self.send("interactive", {"type": "block_actions"} | who | where | pressed, wait=False)
        if answer is not None:
            view = eventually(lambda: self.views[opened:])[0]
            field = view["blocks"][0]
            state = {"values": {field["block_id"]: {field["element"]["action_id"]: {"value": answer}}}}
            self.send("interactive", {"type": "view_submission", "view": view | {"state": state}} | who)
        return eventually(lambda: replies)[0]

    def posts_in(self, channel, thread=None):
        return [p for p in self.posts if p["channel"] == channel and p.get("thread_ts") == thread]

    def _response_url(self):
        key = str(next(self._ids))
        return f"{self.url}/respond/{key}", self._responses[key]

    def _team_of(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return next((team for team in self.teams.values() if team.token == token), None)

    async def _api(self, request):
        method, team = request.match_info["method"], self._team_of(request)
        body = await (request.json() if request.content_type == "application/json" else request.post())
        try:
            if (fault := self._next_fault(method)) == 429:
                return web.json_response(
                    {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"}
                )
            if fault:
                raise SlackError(fault)
            answer = {"ok": True} | self._answer(method, team, {**request.query, **body}, request)
        except SlackError as error:
            answer = {"ok": False, "error": str(error)}
        return web.json_response(answer, headers={"X-OAuth-Scopes": ",".join(team.scopes if team else ())})

    def _answer(self, method, team, asked, request):
        if (
            method == "apps.connections.open"
            and request.headers.get("Authorization") == f"Bearer {APP_TOKEN}"
        ):
            return {"url": self.url.replace("http", "ws") + "/socket"}
        if team is None or method == "apps.connections.open":
            raise SlackError("invalid_auth")
        if method == "chat.postMessage":
            return self._post(team, asked)
        if method == "views.open":
            if time.monotonic() - self._triggers.pop(asked["trigger_id"], float("-inf")) > self.deadline:
                raise SlackError("expired_trigger_id")
            self._refuse_if(len(asked["view"]["title"]["text"]) > 24 and ["a dialog's title is too long"])
            self.views.append(asked["view"])
            return {}
        return getattr(team, method.replace(".", "_"))(asked)

    def _post(self, team, message):
        channel = message["channel"]
        self._refuse_if(list(faults_in(message)))
        if channel not in team.users:
            team.require_membership(channel)
            thread = {"thread_ts": message["thread_ts"]} if "thread_ts" in message else {}
            written = team.write(BOT, message["text"], channel, bot_id=BOT_ID, **thread)
            if team is self.team:
                echo = self.envelope("events_api", self.callback(self.located(written, channel)))
                asyncio.get_running_loop().create_task(self.deliver([echo]))
        self.posts.append(message | {"team": team.team_id})
        return {"channel": channel}

    def _refuse_if(self, faults):
        if faults:
            self.violations += faults
            raise SlackError("invalid_blocks")

    async def _respond(self, request):
        message, replies = await request.json(), self._responses[request.match_info["id"]]
        self.violations += faults_in(message)
        if len(replies) >= 5 or message.get("response_type") != "ephemeral":
            self.violations.append("a response URL was used too often, or for a public reply")
        replies.append(message)
        return web.Response(text="ok")

    async def _file(self, request):
        if self._next_fault("file") or not self._team_of(request):
            raise web.HTTPServiceUnavailable
        return web.Response(body=self.files[request.match_info["id"]])

    async def _socket(self, request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        connection = (socket, request.transport)
        self._sockets.append(connection)
        self.connections += 1
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._acknowledge(json.loads(frame.data)["envelope_id"])
        finally:
            with suppress(ValueError):
                self._sockets.remove(connection)
        return socket

    def _acknowledge(self, envelope_id):
        self.ack_seconds[envelope_id] = time.monotonic() - self._sent_at[envelope_id]
        envelope = self.unacked.pop(envelope_id, None)
        if envelope and envelope["type"] != "events_api" and self.ack_seconds[envelope_id] > self.deadline:
            self.violations.append("a command was acknowledged too late")

    async def _drop(self, politely):
        while self._sockets:
            socket, transport = self._sockets.pop()
            if politely:
                await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
            else:
                transport.abort()
