"""The entry point. Commands load only when run, so `--help` imports nothing heavy."""

import importlib
import os
import sys

import click

# name: (module in this package and the command in it, summary)
SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Start": {
        "demo": ("demo:demo", "See it work on a small example team."),
        "setup": ("setting_up:setup", "Show how to set up the Slack or Discord bot."),
        "import": ("importing:import_", "Record exports and transcripts, and find their facts."),
    },
    "Ask": {
        "ask": ("asking:ask", "Answer a question with the current fact and its proof."),
        "recap": ("recapping:recap", "Brief you on a meeting, a channel or a period."),
        "facts": ("reading:facts", "List the facts."),
        "why": ("reading:why", "Show one fact's evidence and history."),
        "about": ("reviewing:about", "Show what is known about a person, project or service."),
    },
    "Assist": {
        "check": ("assisting:check", "Check a plan against the rules, and against how like plans went."),
        "rehearse": ("assisting:rehearse", "List the objections that a role or team could raise to a plan."),
        "who": ("assisting:who", "Find what the team has built on a topic, and who owns it."),
        "todo": ("assisting:todo", "List the open commitments."),
        "follow": ("assisting:follow", "Have a person's recaps put a topic first."),
        "unfollow": ("assisting:unfollow", "Stop following a topic."),
        "digest": ("assisting:digest", "Set a person's digests and due-date reminders."),
        "meeting": ("assisting:meeting", "Start or end a meeting held in chat."),
        "warnings": ("assisting:warnings", "Have a channel warned when a plan breaks a rule."),
    },
    "Correct": {
        "review": ("reviewing:review", "List disputes, reported facts and suggested merges, or rule on one."),
        "merge": ("reviewing:merge", "Make two names one entity."),
        "remember": ("ruling:remember", "Add a fact in your own words."),
        "correct": ("ruling:correct", "Put a fact right."),
        "archive": ("ruling:archive", "Mark a fact as outdated."),
        "invalidate": ("ruling:invalidate", "Mark a fact as never true."),
        "restore": ("ruling:restore", "Undo a verdict or a replacement."),
        "forget": ("forgetting:forget", "Erase messages, and all that was made from them."),
    },
    "Run": {
        "serve": ("serving:serve", "Run the bots, the panel and the background work."),
        "worker": ("working:worker", "Do background work for the full stack."),
        "beat": ("working:beat", "Wake the full stack's workers on schedule."),
        "doctor": ("doctor:doctor", "Check tokens, services and models, and say how to fix each fault."),
        "panel": ("panel:panel", "Browse, correct and draft in a web page."),
        "status": ("reading:status", "Count messages, facts and waiting work."),
        "verify": ("verifying:verify", "Check that the log, facts, evidence and indexes agree."),
    },
    "Models": {
        "retry": ("redoing:retry", "Read again whatever the model failed on."),
        "reprocess": ("redoing:reprocess", "Have the LLM read again what the local model read."),
        "eval": ("evaluating:evaluate", "Score the facts found in a labelled set."),
        "tune": ("tuning:tune", "Improve the LLM's prompts on labelled sets and admins' verdicts."),
    },
    "Keep": {
        "export": ("exporting:export", "Write out the messages, or a decision log."),
        "backup": ("keeping:backup", "Save the store in one file, even while it runs."),
        "restore-backup": ("keeping:restore", "Replace the store's contents with a backup's."),
        "copy-to": ("keeping:copy_to", "Copy the store into PostgreSQL."),
        "reindex": ("keeping:reindex", "Make the search index and its vectors again."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        target, summary = COMMANDS[cmd_name]
        module, _, attribute = target.partition(":")
        command: click.Command = getattr(importlib.import_module(f"bot.terminal.{module}"), attribute)
        if not (command.help or "").startswith(summary):
            command.help = f"{summary}\n\n{command.help or ''}"
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            from bot.commands.refusals import explain

            if (refusal := explain(error)) is None:
                raise
            raise click.ClickException(refusal) from error


@click.group(
    cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="teamlore")
def teamlore() -> None:
    """A team's long-term memory: what was decided, what holds now, and the proof."""


def turn_off_telemetry() -> None:
    """Hugging Face's hub and ONNX Runtime report to their makers unless told so before they load."""
    for library in ("HF_HUB", "ORT"):
        os.environ.setdefault(f"{library}_DISABLE_TELEMETRY", "1")


def main() -> None:
    os.umask(0o077)  # whatever teamlore writes holds people's words
    # The arrays here are small; a pool of BLAS threads would only spin beside the models.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    turn_off_telemetry()
    sys.exit(teamlore())
