"""What the loopback Slack and Discord servers share."""

import time
from collections import Counter, defaultdict

from aiohttp import web

from bot.live.event_loop import EventLoop


def eventually(condition, seconds=60):
    """Waits until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "what the test waited for did not happen"
        time.sleep(0.01)
    return result


class LoopbackServer:
    """`violations` lists whatever the real platform would have refused."""

    def __init__(self, routes):
        self.violations = []
        self.calls = Counter()
        self.files = {}
        self._faults = defaultdict(list)
        self.loop = EventLoop(type(self).__name__)
        app = web.Application()
        app.add_routes(routes)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self.url = self.loop.run(self._start())

    def fail(self, call, *faults):
        """The next calls of this name meet these faults in turn. None lets one through."""
        self._faults[call] += faults

    def mend(self, call):
        self._faults[call].clear()

    def close(self):
        self.loop.run(self._runner.cleanup())
        self.loop.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _next_fault(self, call):
        self.calls[call] += 1
        return self._faults[call].pop(0) if self._faults[call] else None

    async def _start(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"
