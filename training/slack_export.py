"""Write training workspaces as labelled sets: a Slack `export.zip` and a `gold.json` for each.

python -m training.slack_export OUT_FOLDER [training/chat/NAME.txt ...]
"""

import argparse
import html
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from training.corpus import Fact, Message, Question, Workspace, read_corpus, read_workspace
from training.split import is_held_back

Json = dict[str, Any]
QUESTION_TYPES = {"what": "decision", "none": "unanswerable"}


def source_id(message: Message) -> str:
    return f"{int(message.said_at.timestamp())}.{message.id:06}"


def write_labelled_set(workspace: Workspace, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for name, content in _export_files(workspace).items():
            archive.writestr(name, json.dumps(content, ensure_ascii=False))
    (folder / "gold.json").write_text(json.dumps(_gold(workspace), ensure_ascii=False), encoding="utf-8")


def _export_files(workspace: Workspace) -> dict[str, list[Json]]:
    names = workspace.people | {bot: bot for bot in workspace.bots}
    user_ids = {handle: f"U{number:08}" for number, handle in enumerate(names, 1)}
    files: dict[str, list[Json]] = defaultdict(list, {"channels.json": [], "groups.json": []})
    for handle, name in names.items():
        profile = {"real_name": name, "display_name": handle}
        user = {"id": user_ids[handle], "name": handle, "real_name": name, "tz": "UTC", "profile": profile}
        files["users.json"].append(user | {"is_bot": handle in workspace.bots})
    for number, channel in enumerate(dict.fromkeys(m.channel for m in workspace.messages), 1):
        is_private = channel in workspace.private
        members = [user_ids[h] for h in workspace.private.get(channel, names) if h in user_ids]
        entry = {"id": f"C{number:08}", "name": channel, "is_private": is_private, "members": members}
        files["groups.json" if is_private else "channels.json"].append(entry)
    roots = {message.reply_to for message in workspace.messages}
    for message in sorted(workspace.messages, key=lambda m: m.said_at):
        row = _row(message, user_ids)
        if message.reply_to is not None or message.id in roots:
            root = message if message.reply_to is None else workspace.messages[message.reply_to]
            row["thread_ts"] = source_id(root)
        if message.author in workspace.bots:
            row["bot_id"] = "B" + row["user"][1:]
        files[f"{message.channel}/{message.said_at.date()}.json"].append(row)
    return files


def _row(message: Message, user_ids: dict[str, str]) -> Json:
    text = re.sub(
        r"@([\w.-]*\w)",
        lambda mention: f"<@{user_ids[mention[1]]}>" if mention[1] in user_ids else mention[0],
        html.escape(message.text, quote=False),
    )
    row: Json = {"type": "message", "user": user_ids[message.author], "text": text, "ts": source_id(message)}
    if message.reactions:
        other = next(user_id for handle, user_id in user_ids.items() if handle != message.author)
        row["reactions"] = [{"name": name, "users": [other], "count": 1} for name in message.reactions]
    return row


def _gold(workspace: Workspace) -> Json:
    return {
        "facts": [_gold_fact(workspace, fact) for fact in workspace.facts.values()],
        "traps": [{"messages": [source_id(m)], "why": m.trap} for m in workspace.messages if m.trap],
        "questions": [_gold_question(workspace, question) for question in workspace.questions],
    }


def _gold_fact(workspace: Workspace, fact: Fact) -> Json:
    evidence = sorted({*fact.states, *fact.supports, *fact.repeats})
    return {
        "id": fact.id,
        "kind": fact.kind,
        "statement": fact.statement,
        "evidence": [source_id(workspace.messages[message_id]) for message_id in evidence],
        "terms": fact.terms,
        "replaced_by": next((heir.id for heir in workspace.facts.values() if heir.replaces == fact.id), None),
    }


def _gold_question(workspace: Workspace, question: Question) -> Json:
    """Asked by someone who can read the answer."""
    channel = workspace.messages[workspace.facts[question.fact].states[0]].channel if question.fact else ""
    asker = next(h for h in workspace.private.get(channel, workspace.people) if h in workspace.people)
    return {
        "question": question.text,
        "asker": asker,
        "type": QUESTION_TYPES.get(question.type, question.type),
        "facts": [question.fact] if question.fact else [],
        "terms": question.terms,
        "secret_terms": [],
        "hidden_channels": [name for name, members in workspace.private.items() if asker not in members],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("chats", type=Path, nargs="*", help="default: those held back from training")
    arguments = parser.parse_args()
    for workspace in [read_workspace(path) for path in arguments.chats] or filter(
        is_held_back, read_corpus()
    ):
        write_labelled_set(workspace, arguments.out / workspace.name)


if __name__ == "__main__":
    main()
