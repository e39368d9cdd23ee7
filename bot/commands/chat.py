"""The chat commands, as Slack, Discord and their buttons all run them."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.commands import checking, entities, feedback, following, meetings, recap, recording, review, verdicts
from bot.commands.ask import ask
from bot.commands.caller import Caller
from bot.commands.facts import why
from bot.commands.help import help_, join_notice
from bot.commands.panel import panel
from bot.commands.reply import Reply
from bot.commands.status import status
from bot.commands.who import who
from memory.recall.question import Question


@dataclass(frozen=True, slots=True)
class Parameter:
    """Every parameter but a command's last is one word."""

    name: str  # "id" is a fact's
    description: str
    is_optional: bool = False


@dataclass(frozen=True, slots=True)
class ChatCommand:
    name: str
    summary: str
    run: Callable[..., Reply]  # takes the caller, then a string for each parameter given
    parameters: tuple[Parameter, ...] = ()
    is_for_admins: bool = False  # this only sorts the help; each action checks for itself
    is_top_level: bool = False  # a slash command of its own, and not one of /lore's
    is_listed: bool = True  # some are only for buttons
    is_posted: bool = False  # its reply goes to the channel, so it must word it for the channel


LORE_SUMMARY = "Remember, correct and look into facts"
FACT = Parameter("id", "The fact, as in F12")
ENTITY = Parameter("entity", "A person, project, service or other subject")
PLAN = Parameter("plan", "What you mean to do, and when")
BOOKMARK = Parameter("bookmark", "What the recap covers")
OTHER_NAME = Parameter("other", "Its other name")


def _recall(caller: Caller, question: str) -> Reply:
    return ask(caller, Question(question))


# Discord takes at most 25 listed commands under /lore.
CHAT_COMMANDS = (
    ChatCommand(
        "recall",
        "Ask what was decided",
        _recall,
        (Parameter("question", "What you want to know"),),
        is_top_level=True,
    ),
    ChatCommand(
        "recap",
        "Catch up on a meeting, a channel or a period",
        recap.recap,
        (Parameter("what", 'A meeting, a #channel, "since monday" or "all"', is_optional=True),),
        is_top_level=True,
    ),
    ChatCommand(
        "recap-more",
        "Show more of a recap",
        recap.more,
        (Parameter("page", "Which part"), BOOKMARK),
        is_listed=False,
    ),
    ChatCommand(
        "remember", "Add a fact in your own words", verdicts.remember, (Parameter("text", "The fact"),)
    ),
    ChatCommand("why", "Show a fact's evidence and history", why, (FACT,)),
    ChatCommand("about", "Show what is known about something", entities.about, (ENTITY,)),
    ChatCommand("panel", "Get your link to the web panel", panel),
    ChatCommand("check", "Check a plan against the rules and the track record", checking.check, (PLAN,)),
    ChatCommand(
        "rehearse",
        "Hear what a role could object to a plan",
        checking.rehearse,
        (Parameter("role", "A role or team, as one word"), PLAN),
    ),
    ChatCommand("who", "Find who built or owns something", who, (Parameter("topic", "Such as PDF export"),)),
    ChatCommand("todo", "List your open commitments", following.todo),
    ChatCommand(
        "follow",
        "Put a topic first in your recaps, or list and drop topics",
        following.follow,
        (Parameter("topic", "Such as billing", is_optional=True),),
    ),
    ChatCommand(
        "digest",
        "Get digests and due-date reminders by direct message",
        following.digest,
        (Parameter("setting", "daily, weekly, off, reminders on or reminders off", is_optional=True),),
    ),
    ChatCommand(
        "meeting",
        "Start or end a meeting held in this channel",
        meetings.meeting,
        (Parameter("action", "start or end"), Parameter("title", "Its title", is_optional=True)),
    ),
    ChatCommand(
        "warnings",
        "Warn this channel when a plan breaks a rule",
        checking.warnings,
        (Parameter("setting", "on or off", is_optional=True),),
        is_for_admins=True,
    ),
    ChatCommand("status", "Count messages, facts and waiting work", status),
    ChatCommand(
        "invalidate",
        "Mark a fact as never true",
        verdicts.invalidate,
        (FACT, Parameter("reason", "Why it is wrong")),
        is_for_admins=True,
    ),
    ChatCommand(
        "correct",
        "Put a fact right",
        verdicts.correct,
        (FACT, Parameter("text", "The right fact")),
        is_for_admins=True,
    ),
    ChatCommand("archive", "Mark a fact as outdated", verdicts.archive, (FACT,), is_for_admins=True),
    ChatCommand("restore", "Undo a verdict or a replacement", verdicts.restore, (FACT,), is_for_admins=True),
    ChatCommand("review", "Rule on disputes, reports and merges", review.review, is_for_admins=True),
    ChatCommand("pause", "Stop recording this channel", recording.pause, is_for_admins=True),
    ChatCommand("resume", "Record this channel again", recording.resume, is_for_admins=True),
    ChatCommand(
        "local-only",
        "Keep this channel away from the language model",
        recording.local_only,
        (Parameter("setting", "on or off", is_optional=True),),
        is_for_admins=True,
    ),
    ChatCommand("purge", "Erase all that is known from this channel", recording.purge, is_for_admins=True),
    ChatCommand("forget-me", "Erase everything that you have said", recording.forget_me),
    ChatCommand("help", "List the commands", help_),
    ChatCommand(
        "wrong",
        "Say that a fact is wrong",
        feedback.wrong,
        (FACT, Parameter("reason", "Why it is wrong")),
        is_listed=False,
    ),
    ChatCommand(
        "share", "Post a fact in the channel", feedback.share, (FACT,), is_listed=False, is_posted=True
    ),
    ChatCommand(
        "purge-confirmed",
        "Confirm a purge",
        recording.purge_confirmed,
        (Parameter("channel", "The channel"),),
        is_listed=False,
    ),
    ChatCommand(
        "forget-me-confirmed",
        "Confirm forget-me",
        recording.forget_me_confirmed,
        (Parameter("person", "Who asked"),),
        is_listed=False,
    ),
    ChatCommand("recording", "Say that this channel is recorded", join_notice, is_listed=False),
    ChatCommand("pause-state", "Say whether this channel is paused", recording.pause_state, is_listed=False),
    ChatCommand(
        "uploaded",
        "Say what became of a transcript",
        recording.uploaded,
        (Parameter("upload", "The upload"),),
        is_listed=False,
    ),
    ChatCommand(
        "unfollow", "Drop a topic", following.unfollow, (Parameter("topic", "The topic"),), is_listed=False
    ),
    ChatCommand("digest-due", "Word a digest", following.digest_due, (BOOKMARK,), is_listed=False),
    ChatCommand("reminder", "Word a reminder", following.reminder, (FACT,), is_listed=False),
    ChatCommand(
        "warning", "Word a warning", checking.warn, (Parameter("message", "The plan"),), is_listed=False
    ),
    ChatCommand("uphold", "Rule a dispute for a fact", review.uphold, (FACT,), is_listed=False),
    ChatCommand("keep-both", "Rule that both facts hold", review.keep_both, (FACT,), is_listed=False),
    ChatCommand("dismiss", "Let a reported fact stand", review.dismiss, (FACT,), is_listed=False),
    ChatCommand("merge", "Make two names one", entities.merge, (ENTITY, OTHER_NAME), is_listed=False),
    ChatCommand(
        "keep-apart", "Keep two names apart", entities.keep_apart, (ENTITY, OTHER_NAME), is_listed=False
    ),
    ChatCommand("unmerge", "Undo the latest merge", entities.unmerge, (ENTITY,), is_listed=False),
)
