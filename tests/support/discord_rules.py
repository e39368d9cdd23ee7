"""What Discord would refuse in a message or a command, and what would ping someone."""

import re


def faults_in(message):
    if (message.get("allowed_mentions") or {}).get("parse") != [] and message.get("embeds"):
        yield "mentions are allowed"
    if len(message.get("content") or "") > 2000:
        yield "content over 2,000 characters"
    descriptions = [embed["description"] for embed in message.get("embeds", ())]
    if any(not 0 < len(text) <= 4096 for text in descriptions) or sum(map(len, descriptions)) > 6000:
        yield "an embed is empty or too long"
    if any(re.search(r"@(everyone|here)|<@[!&]?\d{15}", text) for text in descriptions):
        yield "an unescaped mention"
    rows = [row["components"] for row in message.get("components", ())]
    buttons = [button for row in rows for button in row]
    if len(rows) > 5 or any(len(row) > 5 for row in rows):
        yield "too many buttons"
    if any(len(button["custom_id"]) > 100 or not 0 < len(button["label"]) <= 80 for button in buttons):
        yield "a button's id or label is too long"
    if len({button["custom_id"] for button in buttons}) < len(buttons):
        yield "two buttons share an id"


def faults_in_command(command):
    options = command.get("options", [])
    if not (re.fullmatch(r"[a-z0-9_-]{1,32}", command["name"]) and 0 < len(command["description"]) <= 100):
        yield f"the name or description of {command['name']}"
    if not len({option["name"] for option in options}) == len(options) <= 25:
        yield f"{command['name']} has too many options, or two of one name"
    required = [option.get("required", False) for option in options]
    if required != sorted(required, reverse=True):
        yield f"{command['name']} has a required option after an optional one"
    for option in options:
        yield from faults_in_command(option)


def words_of(message):
    return "\n".join(
        [message.get("content") or "", *(e["description"] for e in message.get("embeds", ()))]
    ).strip()


def buttons_of(message):
    return {button["label"]: button for row in message.get("components", ()) for button in row["components"]}
