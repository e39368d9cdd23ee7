"""A busy Discord. It sends nothing twice, so what the bot misses only a catch-up can find."""

from datetime import timedelta

from memory.db.columns import now
from tests.support.discord_guild import ANA, BO, BOT, CY
from tests.support.discord_server import DiscordServer

CHANNEL_COUNT = 4
# Catch-up takes no message of the last few minutes for deleted, and a round is shorter than that.
CLOCK_BEHIND = timedelta(hours=1)


class UnrulyDiscord(DiscordServer):
    def __init__(self, traffic):
        super().__init__()
        self._traffic = traffic
        self.is_connected = False
        self._busy = [self.guild.add_channel(f"busy-{number}") for number in range(CHANNEL_COUNT)]

    def dispatch(self, name, data):
        if self.is_connected:
            super().dispatch(name, data)
        else:
            self._traffic.sent["left to catch-up"] += 1

    def end_session(self):
        if self.is_connected:
            self.is_connected = False
            super().end_session()

    def act(self, count):
        for _ in range(count):
            self._act()

    def history(self):
        """What the diary should hold in the end: text by channel and id."""
        return {
            (self.guild.channels[place].get("parent_id", place), message["id"]): message["content"]
            for place in list(self.guild.channels)
            for message in self._said_in(place)
        }

    def _said_in(self, place):
        return [one for one in self.guild.messages[place].copy().values() if one["author"]["id"] != BOT]

    def _act(self):
        traffic = self._traffic
        channel, person = traffic.random.choice(self._busy), traffic.random.choice((ANA, BO, CY))
        said = self._said_in(channel)
        kind, target = traffic.choose(said)
        if kind == "delete" and len(said) == 1:
            kind = "edit"  # an empty history is also what a missing permission looks like
        if kind in ("edit", "delete"):
            traffic.note_erased(target["content"])
        traffic.sent[f"{kind} in Discord"] += 1
        match kind:
            case "post":
                self.say(person, traffic.wording(), channel, at=now() - CLOCK_BEHIND)
            case "reply":
                thread = target["id"]
                if thread not in self.guild.channels:
                    self.start_thread(channel, thread)
                self.say(person, traffic.wording(), thread, at=now() - CLOCK_BEHIND)
            case "react":
                where = {"channel_id": channel, "message_id": target["id"], "user_id": person, "type": 0}
                self.dispatch("MESSAGE_REACTION_ADD", where | {"emoji": {"id": None, "name": "👍"}})
            case "edit":
                self.edit(target["id"], traffic.wording(), channel)
            case "delete":
                self.delete(target["id"], channel)

    async def _gateway(self, request):
        self.is_connected = False
        socket = await super()._gateway(request)
        self.is_connected &= socket is not self._socket
        return socket

    async def _identified(self, socket):
        await super()._identified(socket)
        self.is_connected = True
