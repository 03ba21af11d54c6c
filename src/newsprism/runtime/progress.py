"""Notices and progress bars, both on standard error."""

import logging
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("newsprism")


def progress_bar(description: str, total: int, unit: str = "articles") -> "tqdm[Any]":
    """A bar that appears once work has lasted two seconds. Setting the log level to ERROR hides it."""
    from tqdm import tqdm

    interactive = sys.stderr.isatty()
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        delay=2 if interactive else 10,
        mininterval=0.2 if interactive else 10,
        leave=not interactive,
        disable=not log.isEnabledFor(logging.WARNING),
    )
