"""The state of a workspace on the loopback Slack server, and the Web API methods that read it."""

import time

from config.slack import SCOPES

BOT = "UBOT"
BOT_ID = "BBOT"


class SlackError(Exception):
    pass


class Workspace:
    """ANA is an admin, CY is not in the private #leads, and GUS is a guest in #support."""

    def __init__(self, team_id):
        self.team_id = team_id
        self.token = f"xoxb-loopback-{team_id}"
        self.scopes = list(SCOPES)
        self.users, self.channels, self.members, self.messages = {}, {}, {}, {}
        self.page_size = 1000
        self.visible_since = 0  # a plan's limit hides older history
        self._last_micros = 0
        self.add_user("UANA", "Ana Ruiz", is_admin=True)
        self.add_user("UBO", "Bo Lindqvist")
        self.add_user("UCY", "Cy Okafor")
        self.add_user("UGUS", "Gus Guest", is_restricted=True)
        self.add_user(BOT, "teamlore", is_bot=True)
        self.add_channel("CGENERAL", "general", {"UANA", "UBO", "UCY", BOT})
        self.add_channel("CSUPPORT", "support", {"UBO", "UGUS", BOT})
        self.add_channel("CLEADS", "leads", {"UANA", "UBO", BOT}, is_private=True)

    def add_user(self, user, name, **details):
        handle = name.split()[0].lower()
        self.users[user] = {"id": user, "team_id": self.team_id, "name": handle, "real_name": name} | details

    def add_channel(self, channel, name, members, **details):
        self.members[channel], self.messages[channel] = set(members), {}
        self.channels[channel] = {
            "id": channel,
            "name": name,
            "creator": "UANA",
            "is_private": False,
        } | details

    def stamp(self):
        self._last_micros = max(self._last_micros + 1, time.time_ns() // 1000)
        return f"{self._last_micros // 10**6}.{self._last_micros % 10**6:06}"

    def write(self, user, text, channel="CGENERAL", **details):
        """Adds to the history, and sends no event."""
        message = {"type": "message", "user": user, "text": text, "ts": self.stamp()} | details
        self.messages[channel][message["ts"]] = message
        if parent := self.messages[channel].get(message.get("thread_ts")):
            parent["thread_ts"] = parent["ts"]
        return message

    def auth_test(self, _):
        team = {"team": "Acme", "team_id": self.team_id, "url": "https://acme.slack.com/"}
        return team | {"user": "teamlore", "user_id": BOT, "bot_id": BOT_ID}

    def users_list(self, asked):
        return self._page(
            "members", [u for u in list(self.users.values()) if u["team_id"] == self.team_id], asked
        )

    def users_info(self, asked):
        if asked["user"] not in self.users:
            raise SlackError("user_not_found")
        return {"user": self.users[asked["user"]]}

    def users_conversations(self, asked):
        joined = [c for c in self._listed(asked) if asked.get("user", BOT) in self.members[c["id"]]]
        return self._page("channels", joined, asked)

    def conversations_list(self, asked):
        return self._page("channels", self._listed(asked), asked)

    def conversations_info(self, asked):
        if not self._is_visible(asked["channel"]):
            raise SlackError("channel_not_found")
        return {"channel": self._described(asked["channel"])}

    def conversations_members(self, asked):
        self.conversations_info(asked)
        return self._page("members", sorted(self.members[asked["channel"]]), asked)

    def conversations_history(self, asked):
        top = [
            message
            for message in self._between(asked)
            if message.get("thread_ts", message["ts"]) == message["ts"]
            or message.get("subtype") == "thread_broadcast"
        ]
        page = self._page("messages", top[::-1], asked)
        return page | {"messages": [self._summarised(asked["channel"], m) for m in page["messages"]]}

    def conversations_replies(self, asked):
        replies = [m for m in self._between(asked) if m.get("thread_ts") == asked["ts"] != m["ts"]]
        if asked["ts"] not in self.messages[asked["channel"]]:
            raise SlackError("thread_not_found")
        page = self._page("messages", replies, asked)
        return page | {"messages": [self.messages[asked["channel"]][asked["ts"]], *page["messages"]]}

    def require_membership(self, channel):
        if BOT not in self.members.get(channel, ()):
            raise SlackError("not_in_channel" if self._is_visible(channel) else "channel_not_found")

    def _summarised(self, channel, message):
        if message.get("thread_ts") != message["ts"]:
            return message
        everything = list(self.messages[channel].values())
        replies = [m["ts"] for m in everything if m.get("thread_ts") == message["ts"] != m["ts"]]
        return message | ({"reply_count": len(replies), "latest_reply": max(replies)} if replies else {})

    def _between(self, asked):
        self.require_membership(asked["channel"])
        oldest, latest = (
            max(float(asked.get("oldest", 0)), self.visible_since),
            float(asked.get("latest", "inf")),
        )
        history = self.messages[asked["channel"]].copy()
        return [history[ts] for ts in sorted(history) if oldest < float(ts) < latest]

    def _is_visible(self, channel):
        return channel in self.channels and (
            not self.channels[channel]["is_private"] or BOT in self.members[channel]
        )

    def _described(self, channel):
        return self.channels[channel] | {"is_member": BOT in self.members[channel]}

    def _listed(self, asked):
        visible = [self._described(channel) for channel in list(self.channels) if self._is_visible(channel)]
        with_private = "private_channel" in asked.get("types", "")
        return [c for c in visible if not c.get("is_im") and (with_private or not c["is_private"])]

    def _page(self, key, items, asked):
        if int(asked.get("limit", 100)) > 999:
            raise SlackError("invalid_limit")
        start = int(asked.get("cursor", 0))
        end = start + min(int(asked.get("limit", 100)), self.page_size)
        has_more = end < len(items)
        cursor = {"next_cursor": str(end) if has_more else ""}
        return {key: items[start:end], "has_more": has_more, "response_metadata": cursor}
