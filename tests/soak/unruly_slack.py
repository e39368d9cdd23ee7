"""A busy Slack that repeats, reorders and loses events."""

import time

from tests.support.slack_server import SlackServer
from tests.support.slack_workspace import BOT, Workspace

PEOPLE = ("UANA", "UBO", "UCY")
CHANNEL_COUNT = 12
SECONDS_BEFORE_RETRY, RETRIES_AT_ONCE = 5, 300


class ForgetfulWorkspace(Workspace):
    """Half the channels show no history, so no catch-up can cover for an event lost after its ack."""

    def __init__(self, team_id):
        super().__init__(team_id)
        self.busy = [f"CBUSY{number}" for number in range(CHANNEL_COUNT)]
        self.without_history = set(self.busy[::2])
        for channel in self.busy:
            self.add_channel(channel, channel.lower(), {*PEOPLE, BOT})

    def _between(self, asked):
        return [] if asked["channel"] in self.without_history else super()._between(asked)


class UnrulySlack(SlackServer):
    def __init__(self, traffic):
        super().__init__()
        self.team = self.teams["T1"] = ForgetfulWorkspace("T1")
        self._retried, self._last_activity = set(), 0
        self._traffic, self._random, self._outgoing, self._recent = traffic, traffic.random, [], []

    def send(self, kind, payload, *, wait=True):
        self._outgoing.append(self.envelope(kind, payload))

    def act(self, count):
        """Sends this many new events, out of order."""
        for _ in range(count):
            self._act()
        batch, self._outgoing = self._outgoing, []
        self._random.shuffle(batch)
        self._recent = [*self._recent, *batch][-200:]
        self.loop.run(self.deliver(batch if self.is_connected else []))
        if not self.is_connected:
            self._give_up_on_some(batch)

    def retry_if_idle(self):
        """Sends some unacknowledged events again. Sending all at once would drown a bot that is just slow."""
        quiet_for = time.monotonic() - self._last_activity
        unacked, cutoff = self.unacked.copy(), time.monotonic() - SECONDS_BEFORE_RETRY
        if self.is_connected and (quiet_for > SECONDS_BEFORE_RETRY or not self._retried & unacked.keys()):
            due = [one for key, one in unacked.items() if self._sent_at.get(key, 0) < cutoff][
                :RETRIES_AT_ONCE
            ]
            self._retried, self._last_activity = {one["envelope_id"] for one in due}, time.monotonic()
            self.loop.run(self.deliver(due))

    def _acknowledge(self, envelope_id):
        super()._acknowledge(envelope_id)
        if envelope_id in self._retried:
            self._last_activity = time.monotonic()

    def repeat_old_events(self):
        repeats = self._random.sample(self._recent, min(len(self._recent), 50))
        self.loop.run(self.deliver([self.envelope(old["type"], old["payload"]) for old in repeats]))

    def history(self):
        """What the diary should hold in the end: text by channel and timestamp."""
        return {(c, message["ts"]): message["text"] for c in self.team.busy for message in self._said_in(c)}

    def _said_in(self, channel):
        """By people: the bot's own notices are never recorded."""
        return [message for message in self.team.messages[channel].copy().values() if message["user"] != BOT]

    def _act(self):
        traffic, random = self._traffic, self._random
        channel, person = random.choice(self.team.busy), random.choice(PEOPLE)
        kind, target = traffic.choose(self._said_in(channel))
        if kind == "delete" and target.get("thread_ts") == target["ts"]:
            kind = "edit"  # Slack keeps a deleted thread's first message, as a placeholder
        if kind in ("edit", "delete"):
            traffic.note_erased(target["text"])
        traffic.sent[f"{kind} in Slack"] += 1
        match kind:
            case "post":
                self.say(person, traffic.wording(), channel)
            case "reply":
                self.say(person, traffic.wording(), channel, thread_ts=target.get("thread_ts", target["ts"]))
            case "react":
                self.react(person, target["ts"], channel=channel)
            case "edit":
                self.edit(target["ts"], traffic.wording(), channel)
            case "delete":
                self.delete(target["ts"], channel)

    def _give_up_on_some(self, batch):
        """Slack does not retry for ever. What it drops, only a catch-up can find."""
        for envelope in batch:
            event = envelope["payload"]["event"]
            is_post = event["type"] == "message" and "subtype" not in event
            if is_post and event["channel"] not in self.team.without_history and self._random.random() < 0.5:
                del self.unacked[envelope["envelope_id"]]
                self._traffic.sent["left to catch-up"] += 1
