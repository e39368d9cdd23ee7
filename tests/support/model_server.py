"""A scriptable model on a loopback port, speaking OpenAI's protocol to the real litellm.

    model.will("Plain text", {"some": "json"}, Failure(429), Hang(), CutOff('{"a'))   # in turn
    model.default = lambda request: {"echo": request.content}                         # after those

Ask for the `model` fixture before `memory` or `team`, since it sets the environment that they read.
"""

import json
import re
import threading
import zlib
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai/gpt-4o-mini"  # one whose price litellm knows
DIMENSIONS = 64


@dataclass
class Failure:
    status: int
    message: str = "Scripted failure"
    retry_after: str = "0"


class Hang:
    """Never answers."""


@dataclass
class CutOff:
    """A reply that met its length limit; streamed, one whose connection drops."""

    text: str


@dataclass
class Request:
    body: dict
    key: str | None

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def content(self):
        return self.body["messages"][1]["content"]

    @property
    def text(self):
        """Everything that the model was shown."""
        return "\n".join(self.body.get("input") or [message["content"] for message in self.body["messages"]])


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []  # for chat
        self.embedding_requests = []
        self.default = Failure(400, "Nothing was scripted")
        self.embedding_failure = None
        self.closing = threading.Event()
        self._script = deque()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def environment(self):
        return {
            "TEAMLORE_LLM_MODEL": MODEL,
            "TEAMLORE_LLM_API_BASE": self.url,
            "TEAMLORE_LLM_API_KEY": "test",
        }

    @property
    def seen(self):
        return "\n".join(request.text for request in self.requests + self.embedding_requests)

    def will(self, *replies):
        self._script.extend(replies)

    def reply_to(self, request):
        self.requests.append(request)
        try:
            reply = self._script.popleft()
        except IndexError:
            reply = self.default
        return reply(request) if callable(reply) else reply

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, self.headers["Authorization"])
        if self.path.endswith("/embeddings"):
            return self._embed(request)
        reply = self.server.reply_to(request)
        if isinstance(reply, Hang):
            return self.server.closing.wait()
        if isinstance(reply, Failure):
            return self._fail(reply)
        is_cut = isinstance(reply, CutOff)
        text = reply.text if is_cut else reply if isinstance(reply, str) else json.dumps(reply)
        usage = {"prompt_tokens": len(request.text) // 4, "completion_tokens": len(text) // 4 + 1}
        head = {"id": "1", "created": 0, "model": body["model"]}
        usage["total_tokens"] = sum(usage.values())
        if body.get("stream"):
            return self._stream(head | {"object": "chat.completion.chunk"}, text, None if is_cut else usage)
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}
        return self._send(200, head | {"object": "chat.completion", "choices": [choice], "usage": usage})

    def _stream(self, head, text, usage):
        deltas = [{"index": 0, "delta": {"content": word}} for word in re.findall(r"\s*\S+|\s+", text)]
        chunks = [{"choices": [delta]} for delta in deltas]
        if usage:
            chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
            chunks.append({"choices": [], "usage": usage})
        events = "".join(f"data: {json.dumps(head | chunk)}\n\n" for chunk in chunks).encode()
        ending = b"data: [DONE]\n\n"
        self._begin(200, "text/event-stream", len(events + ending))
        self.wfile.write(events + ending if usage else events)

    def _embed(self, request):
        self.server.embedding_requests.append(request)
        if self.server.embedding_failure:
            return self._fail(self.server.embedding_failure)
        data = [
            {"object": "embedding", "index": index, "embedding": _bag_of_words(text)}
            for index, text in enumerate(request.body["input"])
        ]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return self._send(200, {"object": "list", "model": "words", "data": data, "usage": usage})

    def _fail(self, failure):
        self._send(failure.status, {"error": {"message": failure.message}}, failure.retry_after)

    def _send(self, status, body, retry_after=None):
        encoded = json.dumps(body).encode()
        self._begin(status, "application/json", len(encoded), retry_after)
        self.wfile.write(encoded)

    def _begin(self, status, content_type, length, retry_after=None):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(length))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()

    def log_message(self, *_):
        pass


def _bag_of_words(text):
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector
