"""How often and how politely feeds are polled. The command line reads its defaults here."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Polling:
    minutes: float = 15
    """Between two polls of one feed."""
    spacing: float = 1
    """Seconds between two requests to one host."""
    timeout: float = 30
    """Seconds for one download. A feed and its pages get four times as long."""
    allow_private: bool = False
    pages: bool = True
    """Whether to fetch the full articles."""
