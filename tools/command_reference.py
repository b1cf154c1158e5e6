"""Writes docs/commands.md from the commands' own parsers."""

import importlib
from argparse import Action, ArgumentParser
from pathlib import Path

from uq_perception.cli.main import COMMANDS

PAGE = Path(__file__).resolve().parents[1] / "docs/commands.md"
_INTRODUCTION = """# Commands

Run each as `uq-perception COMMAND`. `python -m tools.command_reference` writes this page from
the commands' own help.

| Command | Job |
|---|---|
"""


def reference() -> str:
    index = [f"| [`{name}`](#{name}) | {job} |" for name, job in COMMANDS.items()]
    return _INTRODUCTION + "\n".join([*index, *map(_section, COMMANDS)]) + "\n"


def _section(name: str) -> str:
    parser, job = ArgumentParser(add_help=False), COMMANDS[name]
    importlib.import_module(f"uq_perception.cli.{name.replace('-', '_')}").add_arguments(parser)
    head = [
        "",
        f"## {name}",
        "",
        f"{job[0].upper()}{job[1:]}.",
        "",
        "| Argument | Meaning |",
        "|---|---|",
    ]
    return "\n".join([*head, *map(_row, parser._actions)])


def _row(action: Action) -> str:
    value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
    value += " ..." * (action.nargs in ("*", "+", "..."))
    words = " ".join(filter(None, [", ".join(action.option_strings), value]))
    notes = [
        (action.help or "").replace("%%", "%").rstrip("."),
        f"one of {', '.join(f'`{x}`' for x in action.choices)}" if action.choices else "",
        "required" * bool(action.required and action.option_strings),
    ]
    return f"| `{words}` | {'; '.join(filter(None, notes))} |"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
