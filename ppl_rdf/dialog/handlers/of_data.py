"""Questions of which steps use, make or remove some data, and whether one does."""

from collections.abc import Iterator
from contextlib import suppress

from ppl_rdf.dialog.answer import Answer, MisreadError
from ppl_rdf.dialog.handlers import one_step
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.parse.lexicon import denies
from ppl_rdf.dialog.questions import AboutStep, DataUse, Kind
from ppl_rdf.dialog.resolve.topics import nothing_fits


def answers(inquiry: QuestionContext, question: DataUse) -> Iterator[Answer]:
    """ "Which step creates the customer?" is about "Create customer" before "Customer data"."""
    stock, phrase = inquiry.stock(), question.data
    if denies(f"{question.data} {question.step}"):
        raise MisreadError("I can tell which steps use or give a thing, and not which do not.")
    names = stock.named(phrase, in_full=True)
    is_used = any(use.kind is question.kind for name in names for use in stock.uses[name])
    if not (is_used or question.step) and question.verb:
        with suppress(MisreadError):
            doing = AboutStep(Kind.WHICH_STEP, f"{question.verb} {phrase}")
            return iter(list(one_step.answers(inquiry, doing)))
    if not (names := names or stock.named(phrase, in_full=False)):
        raise nothing_fits(inquiry.atlas, phrase)
    if not question.step:
        return iter([stock.users(question.kind, names)])
    if not (found := inquiry.readings(question.step, inquiry.lookup())):
        raise nothing_fits(inquiry.atlas, question.step)
    return (stock.is_user(question.kind, names, inquiry.placed(each)) for each in found)
