"""Run a library's reader in a process of its own, where a damaged file can only stop that process."""

import json
import subprocess
import sys
from typing import Any

from newsprism.errors import InputError

SECONDS, BYTES = 120, 1_500_000_000

_PRELUDE = f"""
import io, json, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, ({BYTES}, {BYTES}))
content = io.BytesIO(sys.stdin.buffer.read())
"""


def isolated(script: str, content: bytes, what: str) -> Any:
    """The script finds the file in `content`, and leaves what it has read in `result`."""
    command = [sys.executable, "-P", "-c", f"{_PRELUDE}{script}\njson.dump(result, sys.stdout, default=str)"]
    try:
        return json.loads(
            subprocess.run(command, input=content, capture_output=True, timeout=SECONDS, check=True).stdout
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"this {what} takes more than the limit of {SECONDS} seconds to read") from error
    except subprocess.CalledProcessError as error:
        cause = "it has a password" if b"assword" in error.stderr else "it is damaged, or too large"
        raise InputError(f"it is not a readable {what}: {cause}") from error
