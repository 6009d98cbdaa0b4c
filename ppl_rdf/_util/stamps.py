"""Digests of what a result was made from, by which to tell that it need not be made again."""

import os
from hashlib import blake2b


def stamp(*parts: bytes) -> bytes:
    """A digest of some parts, and of where each ends."""
    return blake2b(b"".join(len(p).to_bytes(8) + p for p in parts), digest_size=16).digest()


def program_stamp() -> bytes:
    """The stamp of this package's files. Other code, templates or terms may give other results."""
    package, files = os.path.dirname(os.path.dirname(__file__)), []
    for folder, below, names in os.walk(package, followlinks=True):
        below[:] = sorted(name for name in below if name != "__pycache__")
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                files.append(file.read())
    return stamp(*files)
