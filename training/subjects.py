"""Read the subject cards, whose format FORMAT.md describes, as workspaces with no conversation."""

from datetime import UTC, datetime
from pathlib import Path

from memory.recall.phrasing import Intent, intent_of
from training.corpus import Fact, Message, Question, Workspace

SUBJECTS_FOLDER = Path(__file__).parent / "subjects"


def read_subjects(path: Path) -> Workspace:
    workspace, current, sibling = Workspace(path.stem), None, None
    for line in path.read_text(encoding="utf-8").splitlines():
        marker, _, text = line.strip().partition(" ")
        if marker == "@team":
            workspace.language = text[:2]
        elif marker == "1":
            current, sibling = _add_fact(workspace, text), None
        elif current is None or not text:
            continue
        elif marker in ("2", "3"):
            current = _add_fact(workspace, text, replaces=current.id)
        elif marker == "+":
            sibling = _add_fact(workspace, text)
            sibling.beside = current.id
        elif marker == "=":
            current.repeats.append(_add_message(workspace, text.replace(" | ", " ")))
        elif marker == "x":
            _add_message(workspace, text.replace(" | ", " "), trap="joke")
        elif marker == "?-":
            workspace.questions.append(Question("none", None, text, ()))
        elif marker in ("?", "?+") and (fact := current if marker == "?" else sibling):
            workspace.questions.append(
                Question("why" if intent_of(text) is Intent.WHY else "what", fact.id, text, ())
            )
    return workspace


def _add_fact(workspace: Workspace, exchange: str, replaces: str | None = None) -> Fact:
    texts = exchange.split(" | ")
    ids = [_add_message(workspace, text) for text in texts]
    stating = next((id_ for id_, text in zip(ids, texts, strict=True) if text.startswith("*")), ids[-1])
    statement = " ".join(workspace.messages[id_].text for id_ in ids)
    supports = [id_ for id_ in ids if id_ != stating]
    fact = Fact(f"f{stating}", statement=statement, states=[stating], supports=supports, replaces=replaces)
    workspace.facts[fact.id] = fact
    return fact


def _add_message(workspace: Workspace, text: str, trap: str | None = None) -> int:
    id_, never = len(workspace.messages), datetime.min.replace(tzinfo=UTC)
    workspace.messages.append(Message(id_, "", 0, "", never, text.replace("*", "").strip(), trap=trap))
    return id_
