"""Room on the stack for code that follows the nesting of a model, which a reader has limited."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def more_frames(count: int) -> Iterator[None]:
    """Lets a block recurse this much deeper. Since Python 3.11 such frames use no C stack."""
    sys.setrecursionlimit(sys.getrecursionlimit() + count)
    try:
        yield
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - count)
