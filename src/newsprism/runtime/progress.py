"""Notices and progress bars, both on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("newsprism")


class Bar:
    """A terminal has it redrawn in place, after two seconds. A log file gets a line every ten."""

    def __init__(self, description: str, total: int, unit: str) -> None:
        self._description, self._total, self._unit, self._done = description, total, unit, 0
        self._started, self._interactive, self.shown = time.monotonic(), sys.stderr.isatty(), False
        self._due = self._started + (2 if self._interactive else 10)

    def update(self, count: int = 1) -> None:
        self._done += count
        if (now := time.monotonic()) >= self._due and log.isEnabledFor(logging.WARNING):
            from rich.console import Console
            from rich.progress_bar import ProgressBar

            left = (now - self._started) * (self._total - self._done) / max(self._done, 1)
            said = f" {self._done:,} of {self._total:,} {self._unit}, {left / 60:.1f} minutes left "
            bar = ProgressBar(self._total, self._done, width=20) if self._interactive else ""
            Console(stderr=True, highlight=False).print(f"{self._description}: ", bar, said, sep="", end="")
            sys.stderr.write("\r" if self._interactive else "\n")
            self._due, self.shown = now + (0.2 if self._interactive else 10), self._interactive


@contextmanager
def progress_bar(description: str, total: int, unit: str = "articles") -> Iterator[Bar]:
    """Setting the log level to ERROR hides it."""
    try:
        yield (bar := Bar(description, total, unit))
    finally:
        sys.stderr.write("\x1b[2K" * bar.shown)
