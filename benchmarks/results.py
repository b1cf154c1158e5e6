"""Measures every figure of the shipped bundles in docs/results.md. It takes two hours.

Each section's output is kept in a file of its own, so a run that was stopped goes on where it was.
"""

import argparse
import platform
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
_TIMEOUT = 3 * 3600  # seconds


def sections(data: Path, others: list[Path], out: Path) -> dict[str, list[object]]:
    tables = sorted((data / "tables").iterdir())
    return {
        "final": ["final.py"],
        "fixed-camera": ["fixed_camera.py"],
        "cells": ["cells.py", data],
        "learning-curve": ["learning_curve.py", data, "--plot", out / "lessons.png"],
        "tables": ["lookalikes.py", *tables, "--given-boxes", "--threads", 1],
        "finder": ["finder.py", data],
        "general": ["general.py", data],
        "stations-flag": ["flag_table.py", data],
        "stations-shifts": ["shifts.py", data],
        "stations-given-boxes": ["given_boxes.py", data],
        "depth-finder": ["depth_finder.py", data],
        "speed": ["against_release.py", data, *others],
        "lesson-time": ["lesson_time.py", data],
        "peer-general": ["speed_against_peer.py", data, "--model", "general"],
        "peer-stations": ["speed_against_peer.py", data],
        "soak": ["soak.py", data, "--minutes", 8],
    }


def processor() -> str:
    text = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", text)
    return f"{name[1] if name else platform.machine()}, {'with' if 'vnni' in text else 'no'} VNNI"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=Path, nargs="+", default=[], help="checkouts to time too")
    parser.add_argument("--only", nargs="+", metavar="SECTION", help="as the files are named")
    parser.add_argument("--out", type=Path, default=Path("out/results"))
    options = parser.parse_args()
    commands = sections(options.data, options.against, options.out)
    if misspelt := set(options.only or ()) - commands.keys():
        parser.error(f"no section {min(misspelt)}; choose from {', '.join(commands)}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.only or commands:
        (script, *arguments), path = commands[name], options.out / f"{name}.md"
        if not path.exists():
            command = [sys.executable, HERE / str(script), *map(str, arguments)]
            run = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=_TIMEOUT)
            if run.returncode:
                sys.exit(f"{run.stdout}\n{name} failed")
            path.write_text(f"## {name} ({processor()})\n\n{run.stdout}", "utf-8")
        print(path.read_text("utf-8"), flush=True)


if __name__ == "__main__":
    main()
