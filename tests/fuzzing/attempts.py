"""Whatever the input, a reader must take it or refuse it with a message: no traceback, no hang."""

import random
import re
import signal
import traceback

from tests.fuzzing.mutations import mutated

PATIENCE = 20  # seconds of CPU, after which a command counts as hung
MOST_KEPT = 200


def attempts(target, folder, seed=0):
    """Tries one mutation after another, and yields each with what went wrong, if anything.

    Half of them start from an earlier one that was accepted, so that damage adds up.
    """
    rng = random.Random(seed)
    examples = target.examples()
    accepted = list(examples)
    while True:
        text = mutated(rng.choice(rng.choice([examples, accepted])), rng.choice(examples), rng)
        (folder / target.file).write_bytes(text.encode())
        try:
            refusal = _patiently(rng.choice(target.uses), folder / target.file)
        except Exception:
            yield text, traceback.format_exc(-4)
            continue
        if refusal is None and len(text) < 2 * max(map(len, examples)):
            accepted = [*accepted[-MOST_KEPT:], text]
        yield text, "refused with no message" if refusal == "" else ""


def place(fault):
    """Faults at one place are one fault."""
    return tuple(re.findall(r'File "(.*)", line (\d+)', fault))


def _patiently(use, file):
    def give_up(*_):
        raise AssertionError("hung")

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        return use(file)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
