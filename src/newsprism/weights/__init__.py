"""The packaged model's parts: for each, tensors, settings and a card."""

from pathlib import Path

PACKAGED = Path(__file__).parent
