"""Tunes the finder in a process of its own, so that the page and the node go on meanwhile."""

import importlib.util
import re
import subprocess
import sys
import threading
from pathlib import Path

from uq_perception.errors import UQError
from uq_perception.ui.source import Remark

_PATIENCE = 3600  # seconds
_COMMAND = (sys.executable, "-m", "uq_perception", "teach", "--tune", "--threads", "1")


class Tuning:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self.remark: Remark | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._process and self._process.returncode is None)

    def start(self) -> str:
        if lacking := [name for name in ("torch", "onnx") if not importlib.util.find_spec(name)]:
            raise UQError(f"tuning needs {' and '.join(lacking)}; run: pip install torch onnx")
        with self._lock:
            if self.is_running:
                raise UQError("the finder is being tuned already")
            self.remark = Remark("note", "Tuning the finder…")
            self._process = subprocess.Popen(
                ["nice", *_COMMAND, "--lessons", str(self._folder)],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
        threading.Thread(target=self._watch, args=(self._process,), daemon=True).start()
        return "Tuning has begun. The robot goes on meanwhile."

    def close(self) -> None:
        if self._process:
            self._process.terminate()

    def _watch(self, process: "subprocess.Popen[str]") -> None:
        assert process.stderr
        last, deadline = "it was stopped", threading.Timer(_PATIENCE, process.kill)
        deadline.daemon = True
        deadline.start()
        for line in process.stderr:
            if share := re.match(r"finder: +(\d+%)", line):
                self.remark = Remark("note", f"Tuning the finder: {share[1]}.")
            elif line.startswith(("INFO: ", "uq-perception: ")):
                last = line.partition(": ")[2].strip()
        deadline.cancel()
        has_failed = process.wait()
        self.remark = (
            Remark("error", f"Tuning failed: {last}.") if has_failed else Remark("ok", last)
        )
