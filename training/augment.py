"""Vary a workspace without changing what it settles, so that the network cannot lean on its habits."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from datetime import timedelta
from itertools import pairwise
from random import Random

from memory.consolidation.local.clauses import HAN, is_chinese
from memory.facts.vocabulary import Kind
from training.corpus import Fact, Message, Workspace
from training.labels import named_terms

_JOINERS = {
    False: (". ", ". ", ". ", ". also ", ". And ", "\n", "; ", ". Separately, "),
    True: ("。", "；", "。另外", "。还有，", "\n"),
}
_PROPOSALS = {
    "en": (
        "{}?",
        "{}, ok?",
        "{}. thoughts?",
        "how about {}",
        "i'd say {}",
        "proposal: {}",
        "{}. shout if not",
    ),
    "zh": ("{}？", "{}，行不", "{}，大家觉得呢", "要不{}", "我建议{}", "{}，有问题说"),
}
_ANNOUNCEMENTS = {
    ("en", Kind.DECISION): (
        *("Decision: {}", "we've decided: {}", "{}. that's final", "From now on, {}", "we agreed that {}"),
        *(
            "Going forward {}.",
            "{}, effective today",
            "new policy: {}",
            "Please make sure {}.",
            "We decided that {}.",
        ),
    ),
    ("en", Kind.CONSTRAINT): (
        *("{}. This is mandatory.", "hard rule: {}", "{} is a firm requirement", "{}, non-negotiable"),
        *(
            "Requirement: {}",
            "It is a strict requirement that {}.",
            "{} - that's a hard limit",
            "{} is a must",
        ),
    ),
    ("zh", Kind.DECISION): ("决定了，{}", "结论：{}", "{}，就这么定了", "从今天起{}", "通知：{}"),
    ("zh", Kind.CONSTRAINT): ("{}，这是硬规定", "强制要求：{}", "{}，没得商量", "{}，这是红线"),
}
_RESOLUTIONS = (
    "We decided to",
    "We have agreed to",
    "we've chosen to",
    "The team decided to",
    "We're going to",
)
_ASSENTS = {
    "en": (
        *(
            "ok",
            "+1",
            "👍",
            "yep",
            "yes",
            "agreed",
            "fine by me",
            "sounds good",
            "go for it",
            "do it",
            "lgtm",
        ),
        *("works for me", "no objection here", "yes please", "good call", "Approved.", "sure", "makes sense"),
        *(
            "love it",
            "perfect",
            "noted",
            "got it",
            "deal",
            "I'm happy with that.",
            "ya go on",
            "no complaints",
        ),
    ),
    "zh": (
        "好",
        "行",
        "可以",
        "同意",
        "没意见",
        "收到",
        "👌",
        "+1",
        "就这么办",
        "没问题",
        "支持",
        "好的",
        "成",
    ),
}


def varied(original: Workspace, small_talk: Sequence[str], random: Random) -> Workspace:
    workspace = deepcopy(original)
    _retime(workspace, random)
    _star_the_value(workspace)
    _reshape_exchanges(workspace, random)
    _state_plainly(workspace, random)
    _announce(workspace, random)
    _merge_statements(workspace, random)
    evidence = workspace.cited()
    for message in workspace.messages:
        if message.id not in evidence and random.random() < 0.08:
            message.reactions = (random.choice(("+1", "joy", "eyes")),)
        elif random.random() < 0.3:
            message.reactions = ()
        if message.id not in evidence and not message.trap and small_talk and random.random() < 0.1:
            message.text = random.choice(small_talk)
        message.text = restyled(message.text, random)
    return workspace


def with_planted_facts(original: Workspace, donors: Sequence[Workspace], random: Random) -> Workspace:
    """Other teams' rulings, dropped into idle talk, so that its tone alone does not rule them out."""
    workspace = deepcopy(original)
    rulings = [
        (fact.kind, donor.messages[fact.states[0]].text)
        for donor in donors
        for fact in donor.facts.values()
        if donor.language == workspace.language and fact.kind in (Kind.DECISION, Kind.CONSTRAINT)
        if not fact.supports
        and len(named_terms(fact, donor.messages[fact.states[0]].text)) == len(fact.terms)
    ]
    cited = workspace.cited()
    for message in workspace.messages:
        if rulings and message.id not in cited and random.random() < 0.05:
            kind, message.text = random.choice(rulings)
            message.trap = None
            workspace.facts[f"p{message.id}"] = Fact(
                f"p{message.id}", kind, message.text, states=[message.id]
            )
    return workspace


def restyled(text: str, random: Random) -> str:
    chance = random.random()
    if is_chinese(text):
        if chance < 0.25:
            return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "，", text) + random.choice(("", "。"))
        return text.replace("，", " ").rstrip("。") if chance < 0.4 else text
    if chance < 0.2 and text[-1:].isalnum():
        return text + "."
    return text.rstrip(".") if chance < 0.4 else text


def _retime(workspace: Workspace, random: Random) -> None:
    """Close some pauses and open others, and flatten some threads."""
    flattened = {message.id for message in workspace.messages if random.random() < 0.3}
    gaps = [later.said_at - earlier.said_at for earlier, later in pairwise(workspace.messages)]
    for (earlier, message), gap in zip(pairwise(workspace.messages), gaps, strict=True):
        if message.reply_to in flattened:
            message.reply_to = None
        if message.stretch == earlier.stretch:
            is_closed = gap > timedelta(minutes=5) and random.random() < 0.3
            stretched = gap * random.lognormvariate(0, 0.8)
            message.said_at = earlier.said_at + (timedelta(minutes=2) if is_closed else stretched)


def _star_the_value(workspace: Workspace) -> None:
    """Where a bare yes settles a proposal, the proposal is what states the fact."""
    for fact in workspace.facts.values():
        if len(fact.terms) < 2 or named_terms(fact, workspace.messages[fact.states[0]].text):
            continue
        earlier = [workspace.messages[i] for i in fact.supports if i < fact.states[0]]
        if len(earlier) == 1 and len(named_terms(fact, earlier[0].text)) == len(fact.terms):
            fact.supports[fact.supports.index(earlier[0].id)], fact.states[0] = fact.states[0], earlier[0].id


def _reshape_exchanges(workspace: Workspace, random: Random) -> None:
    """Most stretches open with a question and its ruling. Real ones may open with a ruling or a proposal."""
    uses = Counter(i for fact in workspace.facts.values() for i in (*fact.states, *fact.supports))
    for fact in workspace.facts.values():
        stating = workspace.messages[fact.states[0]]
        earlier = [workspace.messages[i] for i in fact.supports if i < stating.id and uses[i] == 1]
        stands_alone = len(named_terms(fact, stating.text)) == len(fact.terms)
        if len(earlier) == 1 and stands_alone and random.random() < 0.25:
            stating.said_at, stating.reply_to = earlier[0].said_at, earlier[0].reply_to
            earlier[0].text = ""
            fact.supports.remove(earlier[0].id)
        if fact.supports or uses[stating.id] > 1 or random.random() > 0.4:
            continue
        if fact.kind is Kind.DECISION and random.random() < 0.4:
            stating.text = random.choice(_PROPOSALS[workspace.language]).format(stating.text.rstrip(".。"))
        fact.supports.append(_assent_to(stating, workspace, random))
    for joke in [m for m in workspace.messages if m.trap == "joke" and random.random() < 0.1]:
        _assent_to(joke, workspace, random)


def _assent_to(message: Message, workspace: Workspace, random: Random) -> int:
    assent = Message(
        len(workspace.messages),
        message.channel,
        message.stretch,
        random.choice([handle for handle in workspace.people if handle != message.author]),
        message.said_at + timedelta(seconds=20),
        random.choice(_ASSENTS[workspace.language]),
        reply_to=message.reply_to or (message.id if random.random() < 0.3 else None),
    )
    workspace.messages.append(assent)
    return assent.id


def _state_plainly(workspace: Workspace, random: Random) -> None:
    """The chat is terse, but some people write as the labels do: one full, flat sentence."""
    stating = Counter(fact.states[0] for fact in workspace.facts.values())
    for fact in workspace.facts.values():
        if not fact.supports and stating[fact.states[0]] == 1 and random.random() < 0.25:
            workspace.messages[fact.states[0]].text, fact.owner = fact.statement, None


def _announce(workspace: Workspace, random: Random) -> None:
    """In the chat it is mostly jokes that sound official. In life, real decisions often do too."""
    for fact in workspace.facts.values():
        _, will, action = fact.statement.partition(" will ")
        if will and not fact.supports and random.random() < 0.2:
            workspace.messages[fact.states[0]].text = f"{random.choice(_RESOLUTIONS)} {action}"
            fact.kind, fact.owner = Kind.DECISION, None
            continue
        frames = _ANNOUNCEMENTS.get((workspace.language, fact.kind))
        if frames and all(i > fact.states[0] for i in fact.supports) and random.random() < 0.25:
            message = workspace.messages[fact.states[0]]
            message.text = random.choice(frames).format(message.text.rstrip(".。?？"))


def _merge_statements(workspace: Workspace, random: Random) -> None:
    """Move some one-message facts into another fact's message, since people settle two things at once."""
    facts = list(workspace.facts.values())
    for host, guest in pairwise(facts):
        first, second = workspace.messages[host.states[0]], workspace.messages[guest.states[0]]
        if not guest.supports and _can_merge(first, second) and random.random() < 0.2:
            joiner = random.choice(_JOINERS[workspace.language == "zh"])
            first.text, second.text = first.text.rstrip(".。") + joiner + second.text, ""
            guest.states, guest.owner = [first.id], None


def _can_merge(first: Message, second: Message) -> bool:
    return first is not second and bool(first.text and second.text)
