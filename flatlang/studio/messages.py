"""What the server and the world's process both know."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flatlang.base.diagnostics import Source

# From the page. Its "do" names a method of the player, and the rest are the arguments.
Request = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    source: Source
    folder: Path
    params: dict[str, str] = field(default_factory=dict)
    seed: int = 0
    input: bytes = b""


def packed(message: dict[str, Any], payload: bytes = b"") -> bytes:
    """For the page: JSON on one line, and then any bytes. `page/connection.js` reads it."""
    return json.dumps(message, separators=(",", ":")).encode() + b"\n" + payload
