"""A model that answers from files, so that anyone can answer teamlore's real requests, and replay them later.

    python -m benchmarks.replay FOLDER -- teamlore eval SETS

The command runs against a loopback server. Each request is written to FOLDER/KEY.request.txt and waits until
FOLDER/KEY.answer.json holds JSON. The key is a hash of the request, so answers serve every later run that
asks the same. With --no-wait, a request that has no answer fails instead.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PATIENCE_SECONDS = 6 * 3600
SECONDS_BETWEEN_LOOKS = 1


class StandIn(ThreadingHTTPServer, ABC):
    """A model on a loopback port."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.prompt_chars: list[int] = []

    def start(self) -> dict[str, str]:
        """Returns the settings that point teamlore here."""
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return {
            "TEAMLORE_LLM_MODEL": "openai/replay",
            "TEAMLORE_LLM_API_BASE": f"http://127.0.0.1:{self.server_port}/v1",
            "TEAMLORE_LLM_API_KEY": "none",
            "TEAMLORE_LLM_TIMEOUT_SECONDS": str(PATIENCE_SECONDS),
            "TEAMLORE_LLM_PARALLEL_REQUESTS": "32",
        }

    @abstractmethod
    def answer(self, messages: list[dict[str, str]]) -> str | None: ...


class Replay(StandIn):
    def __init__(self, folder: Path, *, waits: bool) -> None:
        super().__init__()
        self._folder = folder
        self._waits = waits

    def answer(self, messages: list[dict[str, str]]) -> str | None:
        request = "".join(f"=== {message['role']} ===\n{message['content']}\n\n" for message in messages)
        key = hashlib.sha256(request.encode()).hexdigest()[:16]
        (self._folder / f"{key}.request.txt").write_text(request, encoding="utf-8")
        while (answer := _finished(self._folder / f"{key}.answer.json")) is None and self._waits:
            time.sleep(SECONDS_BETWEEN_LOOKS)
        return answer


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # Only Extract and Consolidate are replayed. Written answers to questions are refused.
        answer = None
        if not request.get("stream"):
            self.server.prompt_chars.append(sum(len(message["content"]) for message in request["messages"]))
            answer = self.server.answer(request["messages"])
        choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
        reply = {"id": "replay", "object": "chat.completion", "model": "replay", "choices": [choice]}
        body = json.dumps(reply if answer else {"error": {"message": "No answer"}}).encode()
        self.send_response(200 if answer else 400)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _finished(path: Path) -> str | None:
    """An answer that does not parse counts as still being written, until it has rested a while."""
    try:
        answer = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return None
    try:
        json.loads(answer)
    except ValueError:
        return answer if time.time() - path.stat().st_mtime > 10 * SECONDS_BETWEEN_LOOKS else None
    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--no-wait", action="store_true")
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    server = Replay(arguments.folder, waits=not arguments.no_wait)
    status = subprocess.call(arguments.command, env=os.environ | server.start())
    print(
        f"{len(server.prompt_chars)} requests, {sum(server.prompt_chars):,} prompt characters",
        file=sys.stderr,
    )
    sys.exit(status)


if __name__ == "__main__":
    main()
