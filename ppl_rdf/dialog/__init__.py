"""Questions about procedures and their runs, in English or as typed values, and their answers."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.dialog.answerer import QuestionAnswerer
    from ppl_rdf.dialog.conversation import Conversation
    from ppl_rdf.dialog.questions import Question, question, which_steps
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["Conversation", "Question", "QuestionAnswerer", "question", "which_steps"]
