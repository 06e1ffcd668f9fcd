"""A private folder of things that are slow to make. Losing any of it costs only time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

KEPT_FILES = 400
DIGEST_BYTES = hashlib.sha256().digest_size


def folder() -> Path:
    if chosen := os.environ.get("FLATLANG_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("flatlang")


def cached(key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gave for this key before, or else what it gives now."""
    path = folder() / (hashlib.sha256(key.encode()).hexdigest()[:32] + ".bin")
    with suppress(OSError):
        stored = path.read_bytes()
        # The contents get run, so they must be whole and this user's own.
        own = not hasattr(os, "getuid") or path.stat().st_uid == os.getuid()
        if own and hashlib.sha256(stored[DIGEST_BYTES:]).digest() == stored[:DIGEST_BYTES]:
            return stored[DIGEST_BYTES:]
    made = make()
    with suppress(OSError):
        _store(path, hashlib.sha256(made).digest() + made)
    return made


def _store(path: Path, contents: bytes) -> None:
    import tempfile

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(contents)
    os.replace(draft.name, path)
    files = list(path.parent.glob("[0-9a-f]" * 32 + ".bin"))
    if len(files) > KEPT_FILES:
        for old in sorted(files, key=lambda file: file.stat().st_atime)[: KEPT_FILES // 2]:
            old.unlink()
