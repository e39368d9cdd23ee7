"""What people say on either platform, and a model whose right answers about it are known."""

import re
from collections import Counter

DECISION = re.compile(r"We decided that the zq\d+x service gets its own queue")
MARKER = re.compile(rb"zq\d+x")  # every wording has its own, by which it is looked for later
KINDS = {"post": 82, "reply": 6, "react": 5, "edit": 4, "delete": 3}


class Traffic:
    def __init__(self, random):
        self.random = random
        self.sent = Counter()
        self.erased_markers = set()
        self._wordings = 0

    def choose(self, messages):
        """A kind of event, and the recent message that it is about."""
        if not messages:
            return "post", None
        return self.random.choices(list(KINDS), list(KINDS.values()))[0], self.random.choice(messages[-60:])

    def wording(self):
        self._wordings += 1
        if self.random.random() < 0.03:
            return f"We decided that the zq{self._wordings}x service gets its own queue"
        return f"Still looking at the build of zq{self._wordings}x"

    def note_erased(self, text):
        self.erased_markers.update(MARKER.findall(text.encode()))


def find_decisions(request):
    lines = re.findall(rf"^(\d+) (?!\(earlier\)).*?({DECISION.pattern})", request.content, re.MULTILINE)
    found = [
        {"evidence": [{"line": int(number), "quote": text}], "kind": "decision", "statement": text}
        for number, text in lines
    ]
    return {"facts": found} if request.content.startswith("Channel:") else {"links": []}
