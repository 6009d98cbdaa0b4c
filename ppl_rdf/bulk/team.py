"""Forks that run one job in step, so that each keeps what it has worked out between the steps."""

import multiprocessing
import pickle
from collections.abc import Callable, Container, Hashable, Sequence
from contextlib import ExitStack
from enum import Enum, auto
from multiprocessing.connection import Connection
from traceback import format_exc
from typing import Any, TypeVar

from ppl_rdf._util.processes import become_worker
from ppl_rdf._util.team import Team
from ppl_rdf.model.diagnostics import PplError, WorkerError

_T = TypeVar("_T")


class _Word(Enum):
    """What a member has to say."""

    PART = auto()
    RESULT = auto()
    FAULT = auto()


class _Member(Team):
    def __init__(self, own: Container[Hashable], line: Connection) -> None:
        self._own, self._line = own, line

    def owns(self, key: Hashable) -> bool:
        return key in self._own

    def gather(self, part: _T) -> Sequence[_T]:
        self._line.send((_Word.PART, pickle.dumps(part)))
        return [*map(pickle.loads, self._line.recv())]

    def run(self, job: Callable[[Team], object]) -> None:
        become_worker()
        try:
            self._line.send((_Word.RESULT, job(self)))
        except Exception as fault:
            if not isinstance(fault, PplError):
                fault.add_note(format_exc())
            self._line.send((_Word.FAULT, fault))


def run_team(job: Callable[[Team], _T], shares: Sequence[Container[Hashable]]) -> list[_T]:
    """What a job gives in a fork for each share. This process only passes on what they gather."""
    context, lines = multiprocessing.get_context("fork"), []
    with ExitStack() as stack:
        for share in shares:
            ours, theirs = context.Pipe()
            lines.append(stack.enter_context(ours))
            with theirs:
                fork = context.Process(target=_Member(share, theirs).run, args=(job,))
                fork.start()
            stack.callback(fork.join)
            stack.callback(fork.kill)
        try:
            while True:
                words, parts = zip(*map(_heard, lines), strict=True)
                if _Word.PART not in words:
                    return list(parts)
                assert _Word.RESULT not in words, "the members are out of step"
                for line in lines:
                    line.send(parts)
        except (EOFError, ConnectionError):
            raise WorkerError from None


def _heard(line: Connection) -> tuple[_Word, Any]:
    word, content = line.recv()
    if word is _Word.FAULT:
        raise content
    return word, content
