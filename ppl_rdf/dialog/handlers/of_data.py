"""Questions of which steps use, make or remove some data, and whether one does."""

from collections.abc import Iterator
from contextlib import suppress

from ppl_rdf.dialog.answer import Answer, MisreadError
from ppl_rdf.dialog.handlers import one_step
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.parse.grammar import denies
from ppl_rdf.dialog.questions import Kind, Question
from ppl_rdf.dialog.resolve.topics import nothing_fits

KINDS = (Kind.USERS, Kind.MAKERS, Kind.REMOVERS)


def answers(inquiry: QuestionContext, question: Question) -> Iterator[Answer]:
    """ "Which step creates the customer?" is about "Create customer" before "Customer data"."""
    stock, phrase = inquiry.stock(), question.subject
    if denies(question.text):
        raise MisreadError("I can tell which steps use or give a thing, and not which do not.")
    names = stock.named(phrase, in_full=True)
    is_used = any(use.kind is question.kind for name in names for use in stock.uses[name])
    if not (is_used or question.other) and question.text.lower().startswith(("which", "what")):
        with suppress(MisreadError):
            doing = Question(Kind.WHICH_STEP, f"{question.verb} {phrase}")
            return iter(list(one_step.answers(inquiry, doing)))
    if not (names := names or stock.named(phrase, in_full=False)):
        raise nothing_fits(inquiry.atlas, phrase)
    if not question.other:
        return iter([stock.users(question.kind, names)])
    if not (found := inquiry.readings(question.other, inquiry.lookup())):
        raise nothing_fits(inquiry.atlas, question.other)
    return (stock.is_user(question.kind, names, inquiry.placed(each)) for each in found)
