"""The harness's own compiled parts, kept in the user's cache folder from one run to the next."""

import hashlib
import platform
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs

DIGEST_SIZE = 32  # Each kept file begins with the SHA-256 of the rest, so that damage shows.


def provide(target: Path, sources: Iterable[Path], how: object, build: Callable[[], None]) -> None:
    """Copy `target` from the cache, or else have `build` make it, and keep that.

    A copy is used only if it was built from the same sources, the same way, on a like system.
    """
    key = hashlib.sha256(repr((how, platform.machine(), platform.libc_ver())).encode())
    for path in sorted(sources):
        key.update(path.read_bytes())
    cached = platformdirs.user_cache_path("goldchase") / f"{target.stem}-{key.hexdigest()[:24]}"

    with suppress(OSError):
        kept = cached.read_bytes()
        if kept[:DIGEST_SIZE] == _digest(content := kept[DIGEST_SIZE:]):
            target.write_bytes(content)
            target.chmod(0o755)
            return
    build()
    with suppress(OSError):  # The cache only saves time.
        cached.parent.mkdir(parents=True, exist_ok=True)
        content = target.read_bytes()
        cached.write_bytes(_digest(content) + content)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
