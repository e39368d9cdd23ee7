"""What goes wrong, and a supervisor that does only what `restart: unless-stopped` would."""

import time
from collections import Counter

import redis

from tests.support.model_server import CutOff, Failure, Hang

SECONDS_DOWN = 1


class Faults:
    def __init__(self, stack, slack, discord, model, random):
        self.caused = Counter()
        self._stack, self._random = stack, random
        self._stopped_at = {}
        self.kinds = {
            "kill -9 the bot": stack.serve.kill,
            "kill -9 a worker": lambda: random.choice(stack.workers).kill(),
            "kill -9 beat": stack.beat.kill,
            "flush Redis": self._flush_redis,
            "restart Redis": lambda: self._restart(stack.redis.kill, stack.redis.start),
            "restart Postgres": lambda: self._restart(stack.postgres.stop, stack.postgres.start),
            "wipe Chroma": stack.chroma.wipe,
            "drop the socket": slack.drop,
            "end Discord's session": discord.end_session,
            "repeat events": slack.repeat_old_events,
            "model times out": lambda: model.will(Hang(), Hang()),
            "model returns 429": lambda: model.will(*[Failure(429)] * 5),
            "model talks nonsense": lambda: model.will("Sure!", '{"facts": [{', {"a": 1}, CutOff("{")),
        }

    def plan(self, count):
        """Every kind about as often as any other, in random order."""
        planned = []
        while len(planned) < count:
            planned += self._random.sample(list(self.kinds), len(self.kinds))
        return planned[:count]

    def cause(self, kind):
        while kind.startswith("kill") and self.supervise():
            time.sleep(0.1)  # killing the dead would be no fault
        self.kinds[kind]()
        self.caused[kind] += 1

    def supervise(self):
        """Returns whether any service is still down."""
        for service in self._stack.services:
            if service.popen.poll() is None:
                continue
            if time.monotonic() - self._stopped_at.setdefault(service, time.monotonic()) > SECONDS_DOWN:
                del self._stopped_at[service]
                service.start()
        return bool(self._stopped_at)

    def _flush_redis(self):
        with redis.Redis.from_url(self._stack.redis.url) as broker:
            broker.flushall()

    @staticmethod
    def _restart(stop, start):
        stop()
        time.sleep(SECONDS_DOWN)
        start()
