"""The words that questions are framed with, in classes. Nothing here knows any model."""

import re

from ppl_rdf.text.words import stem, tokens, word_set

LIGHT = frozenset(
    map(
        stem,
        word_set(
            """happen occur need require necessary mandatory compulsory obligatory essential
            optional possible possibly able likely allowed get perform execute handle process
            procedure workflow method action thing stuff point sometimes usually normally
            typically eventually definitely guaranteed supposed going go
            successfully chance both very whole entire overall new nobody same subprocess conduct"""
        ),
    )
)
"""Terms that frame a question. They name a step only where its name has them."""

ACTING = word_set("agent actor performer")
"""The roles of those who do a step."""

ROLES = {
    "to": word_set("destination recipient receiver target addressee to goal"),
    "from": word_set("source origin from sender provider supplier approver giver donor"),
    "by": ACTING | word_set("approver by deadline"),
    "for": word_set("beneficiary recipient for"),
    "as": word_set("as"),
    **dict.fromkeys(("with", "using", "via"), word_set("instrument tool means with constraint")),
    **dict.fromkeys(("at", "in"), word_set("location place at time")),
}
"""The roles that each preposition can introduce."""

OBLIGED = r"\b(?:must|ha(?:s|ve) to|need(?:s|ed)?|required|necessary|mandatory|compulsory)\b"

PERSON = r"\b(?:persons?|people|users?|employee|individual|guy|whoever)\b"
NEGATION = r"\b(?:not|no|never|without|nobody|nothing|none)\b"
SUPPOSING = (
    r"(?:if|unless|provided(?: that|(?= (?:the|an?|it|we|you|there) ))|given that|as long as"
    r"|assuming(?: that)?|suppos(?:e|ing)(?: that)?|in case(?: of)?"
    r"|in (?:the )?(?:event|cases?) (?:of|that|where)|whenever|when|where)"
)
BE = r"(?:is|are|was|were|am)"
AUXILIARY = (
    rf"(?:{BE}|can|could|may|might|will|would|must|shall|should|do|does|did|ha(?:s|ve|d)|need)"
)
AFTER = r"(?:after|once|following|as soon as|subsequent to|later than)"
BEFORE = r"(?:before|prior to|ahead of|earlier than)"


def denies(text: str) -> bool:
    """Whether a sentence, or a name such as `not_ready`, has a negation."""
    return bool(re.search(NEGATION, " ".join(tokens(text))))
