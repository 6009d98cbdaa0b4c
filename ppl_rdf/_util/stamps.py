"""Digests of what a result was made from, by which to tell that it need not be made again."""

from hashlib import blake2b
from pathlib import Path


def stamp(*parts: bytes) -> bytes:
    """A digest of some parts, and of where each ends."""
    return blake2b(b"".join(len(p).to_bytes(8) + p for p in parts), digest_size=16).digest()


def program_stamp() -> bytes:
    """The stamp of this package's files. Other code may give other results."""
    files = sorted(Path(__file__).parents[1].rglob("*.*"))
    return stamp(*(f.read_bytes() for f in files if f.suffix in (".py", ".rq", ".html", ".css")))
