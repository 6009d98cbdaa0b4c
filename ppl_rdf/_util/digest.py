"""A digest of things that come in no particular order."""

from collections.abc import Iterable


def digest(lines: Iterable[object]) -> str:
    """A short digest of the texts of some things, in whatever order they come."""
    from hashlib import blake2b  # which is slow to import, and seldom wanted

    text = "\n".join(sorted(map(str, lines)))
    return blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()
