"""A sentence without its courtesies, contractions and idioms, and with its main clause first."""

import re
from collections.abc import Iterable

from ppl_rdf.dialog.parse.lexicon import AFTER, AUXILIARY, BE, BEFORE, SUPPOSING
from ppl_rdf.model.names import collapse

_WH = r"(?:what|which|who|whom|whose|when|where|why|how)"
_IN_CHARGE = r"(?:responsible for|in charge of|accountable for)"
_ASKING = (
    r"(?:tell (?:me|us)|explain(?: to me)?|show me|remind me|let me know|check|confirm|say|clarify"
    r"|(?:do you |does anyone )?(?:happen to )?know|any idea|(?:i (?:am )?)?(?:curious|not sure)"
    r"|(?:i |we )?(?:just )?(?:want|need|would like|like) to (?:know|understand|find out)"
    r"|(?:i (?:am |was )?)?(?:just )?wonder(?:ing|ed)?|help me understand)"
)

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_SPELLING = (
    (r"[’‘]", "'"),
    (r"[“”\"`]|[?!.\s]+$", ""),
    (r"\bwon'?t\b", "will not"),
    (r"\bcan(?:'?t|not)\b", "can not"),
    (r"\b(did|does|do|is|are|was|were|has|have|had|could|would|should|must)n'?t\b", r"\1 not"),
    (r"\b(what|who|how|where|when|why|there|it|that)'?s\b", r"\1 is"),
    (r"'(?:s|ve|ll|re|d|m)\b", ""),
    (r"\bgonna\b", "going to"),
    (r"(?<= )u(?= )", "you"),
    (r"\bw/o\b", "without"),
    (r"\bsub[- ]process", "subprocess"),
    (r"\b(?:time-out|time out|times out|timed out|timing out)\b", "timeout"),
    *(
        (rf"\b{word}(?= (?:minute|hour|day|week|month)s?\b)", str(number))
        for number, word in enumerate(_NUMBERS, 1)
    ),
)
_COURTESIES = (
    (
        r"^(?:(?:please|pls|so|ok|okay|hi|hello|hey|and|but|then|now|well|um+|sorry|excuse me|btw"
        r"|by the way|just checking|(?:(?:a|one|quick|more) )*question)\b[,:;.! -]+)+",
        "",
    ),
    (r"[,.?]? (?:please|pls|thanks|thank you|thx)\b|,? (?:for me|by any chance|at all)$", ""),
    (r"^(?:can|could|would|will) you (?:kindly )?(?=describe|explain|list|show|walk|tell|outline"
     r"|summari|give me an? (?:overview|outline|summary)|break|remind me|let me know)", ""),
    (rf"^(?:(?:can|could|would) you )?{_ASKING}[,:]? (?=(?:{_WH}|{AUXILIARY}) )", ""),
    (rf"^(?:(?:can|could|would) you )?{_ASKING},? (?:if|whether) ", "whether "),
    # An indirect or a tagged question gets the order of a direct one.
    (rf"^(?!{_WH}|{AUXILIARY} )(.+?)(?:, (?:right|correct|{AUXILIARY} not \w+)|,? or not)$",
     r"whether \1"),
    (r"^is it (?:true|correct|the case) that |^whether or not ", "whether "),
    (rf"^whether (.+?) ({AUXILIARY}) ", r"\2 \1 "),
    (r"^whether (?=(?:you|we) \w+ed\b)", "did "),
    (r"^whether ", "does "),
    (r",? or not$", ""),
)  # fmt: skip
_IDIOMS = (
    (r"\b(?:takes?|taken|took) place\b", "happens"),
    (r"\b(?:carry|carries|carried) out\b", "done"),
    (r"\b(?:in order|so as) to\b", "to"),
    (r"\b(?:as|be|a) part of\b|\bin the course of\b", "during"),
    (rf"^({BE}) (?!{_IN_CHARGE})(.+?) (?:the one )?{_IN_CHARGE} (.+)", r"is \3 by \2"),
    (r"^(is|was) it (?!possible|necessary|likely)(.+?) who (.+)", r"\1 \3 by \2"),
    (r"^is it (?:up to (.+?)|(.+?) (?:job|responsibility|duty)) to (.+)", r"is \3 by \1\2"),
    (rf"\b(?:is|are) {_IN_CHARGE} (?!what)", "does "),
    (r"\b(?:takes? care of|looks? after|sees? to|deals? with) ", "does "),
    (r"\b(?:start|beg[iau]n|finish|(?:end|wind)(?:s|ed)? up)(?:s|ed)? (?=to |\w+ing\b)", ""),
    (r"\b(?:end|wind)(?:s|ed)? up (?=\w)|"
     r"\bland(?:s|ed)? (?=in|on|at|with)|\bmakes? it (?=to|in|on)",
     "get "),
    (r"\b(?:(?:go|goes|going|gone|went|pass\w*|been) through|undergo\w*|subject(?:ed)? to(?= an? ))"
     r" (?!if |when |and |but |before |after |without )", "get "),
    (r"\b(?:goes|go|going|went) out\b(?! of)", "sent"),
    (rf"^what {BE} on (.+) plate$|^what falls (?:to|under) (.+)", r"what does \1\2 do"),
    (r"^as (.+?), (?:what|which)(?: \w+)? (?:do|should|must) (?:i|we)(?: \w+ to)? do$",
     r"what does \1 do"),
    (r"^(?:as|i(?: am| work)?(?: in| as| at)?) (.+?)[,.] what (?:is|are|am) (?:my|i) (?:job|tasks"
     r"|duties|responsibilities|responsible for)$", r"what does \1 do"),
    (r"\b(?:complete|finish|end|succeed|get(?: to the end of)?)(?: the| this)?"
     r"(?: process| procedure| workflow)?(?: successfully)? without\b", "skip"),
    (r"\b(?:wants?|wish(?:es)?|decides?|chooses?) to (?!know)|\bat any (?:time|point|stage)\b", ""),
    (r"\b(?:refuses|fails|forgets|declines) to ", "does not "),
    (r"\b(?:keep|continue|carry on|go on)s? (?=\w+ing\b)", ""),
    (r"(\bif .+ )(?:work|help)(?:s|ed)?(?: out)?$", r"\1succeeds"),
    (r"\b(?:end|result|finish)(?:s|es)? (?:in|with) (?:an? )?(?:error|failure)$", "fail"),
    (r"\b(?:go about|get (?:a?round) to|bother(?: to)?|manage to) ", ""),
    (r"\b(?:(?:be|am|is|are) (?:asked|expected|meant)|obliged|obligated|forced) to\b", "have to"),
    (r"\b(?:sure|bound) to\b", "guaranteed to"),
    (r" (?:in|at) the end$|\bonly (?=before)", ""),
    (r"\bjust (?=before|after)", "directly "),
    (r"^(if .+?),? where (?:does|do) (?:it|we|they|i) go$", r"what happens \1"),
    (r"^(?:can|could|may|might) (?:an? |one |the )(?:single |same )?(?:case|run|instance)"
     r" (?:involve|include|have|contain) (?=both)", "can "),
    (r"\bfirst (.+?),? (?:and )?then ", r"\1 before "),
    (r"\b(?:get away|get by|do|go|manage|proceed|finish|end) without\b|\bget a?round\b", "skip"),
    (r"\bit (?:ok|okay|fine|all ?right|acceptable|permitted|allowed) (?:to|if)\b", "possible to"),
    (r"\bthere (?:an?|any|some) (?:way|option|possibility|risk) (?:to|of|that)\b", "possible to"),
    (r"\bthere (?:an?|any|some) (?:way|chance) (?:for )?(?=(?:an?|the|we|i|you|it) )", "possible "),
    (r"\b(?:finally|ultimately|basically|really|actually|officially|properly) ", ""),
    (r"^what (?:sets|gets) (.+) (?:in motion|going|started)$", r"what triggers \1"),
    (r"\bat the very end$", "the last step"),
    (r"\bat the very (?:start|beginning)$", "the first step"),
    (r"\bthere (?:an?|any) (?:case|situation|scenario|path|run|route) (?:where|in which)\b",
     "possible to"),
    (r"\ba (?:must|requirement|necessity)\b|\b(?:unavoidable|inevitable)\b", "required"),
    (r"\b(?:makes?|made|making) (?=(?:the|an?) \w+(?:ion|ment)\b)", "does "),
    (rf"\bto (?:complete|finish) (?={BEFORE})", "to do "),
    (r"\bkick(?:s|ed)? off$", "start"),
    (r"^what (?:kicks|sets) (.+) off$", r"what triggers \1"),
    (r"^(?:what|which) (?:event|message|signal)s? (?=starts?|triggers?|kicks?|initiates?)",
     "what "),
    (rf"^what {BE} the (?:trigger|starting point|entry point)s?(?: for| of|$)",
     "what triggers it "),
    (rf"^how {BE} (.+) (?:triggered|initiated|started|launched)$", r"what triggers \1"),
    (r"^what (?:kicks? off|sets off|starts?|initiates?|launches|begins) (?!after|before|when|once)",
     "what triggers "),
    (r"^who (?:gets|will get) (?=the |an? )", "who receives "),
    (r"^(?:at (?:what|which) (?:point|stage)|in what event) ", "when "),
    (r"^(?:is there |does )?(?:any|some)thing(?: that| left)? "
     r"(?=.*\b(?:after|before|follow|prece|next|do$|once|need|with|while|alongside|between))",
     "what "),
    (rf"^what {BE} the (?:consequences?|fallback|plan) (?:of|for|if|when) ", "what if "),
    (r"^(?:where|(?:what|which) (?:path|branch|route)|how) [\w ]*?\b(?:go|taken?|proceed|continue)"
     r" (?=if |when )", "what happens "),
    (r"^(what (?:happens|do \w+ do)) should (?!i |we |you )", r"\1 if "),
    (r"^(?:for (?:what|which) reasons?|how is it that|is there (?:an?|any) reason(?: why| that)?)"
     r" ", "why "),
    (rf"^what {BE} (?:the|your) reasons? (?:why|that|for|behind|(?=you|we|the))\s?", "why "),
    (r"^(why .+?),? (?:and not|rather than|instead of) .+", r"\1"),
    (r"^what (?:made|makes|led|caused|prompted) (?:you|us)\b", "why did you"),
    (r"^what (?:is |was |has )?(?:kept|keep|stop|prevent|block)\w* (.+?) from ", r"why not \1 "),
    (r"^what is (?:holding up|blocking|delaying|the hold-?up (?:with|on)) ", "why not "),
    (rf"^why (did \w+|{BE} .+?) (?:skip(?:ped)?|omit(?:ted)?|le(?:ave|ft) out)\b", r"why not \1"),
    (rf"^when ({AUXILIARY} .+?) (?:skip(?:ped)?|omit(?:ted)?|le(?:ave|ft) out)\b", r"when \1 not"),
)  # fmt: skip
_ORDER = (
    # A leading clause goes to the end: "Once it is signed, what happens".
    (rf"^(?:(?:let )?(?:say|imagine|assume)(?: that)?) (?=.+\b{_WH}\b)", "if "),
    (rf"^((?:the|my|our|this|it) [^,;]+?)(?:[,.;]| -) ({AUXILIARY} .+)", r"\2 if \1"),
    (rf"^((?:{SUPPOSING}|{AFTER}|{BEFORE}|in|during|for|to|while) (?!{AUXILIARY}\b).+?)"
     rf"(?:[,.;:]| -)(?: then)? ((?:wh|how|{AUXILIARY} ).*)", r"\2 \1"),
    (rf"^((?:if|{AFTER}|{BEFORE}) .+?)(?: then)? ((?:what|who|which) .*)", r"\2 \1"),
)  # fmt: skip
_COMMANDS = (
    (r"^(?:(?:can|could|would) you|i (?:want|need|(?:would )?like) you to) ", ""),
    (r"^(?:(?:make|be) sure(?: that| to)?|remember to|i (?:would )?(?:rather have|prefer|want|like)"
     r"(?! to)) ", ""),
    (r"^do not (\w+) (.+?)[,;] \1 (.+?)(?: instead)?$", r"\1 \3, not \2"),
    (r"^(?:(?:have|let) (?-i:([A-Z]\w+))|(?!you |we |i |it )(\w+) should) (.+?)"
     r"(,? (?:not|instead of|rather than) .+|$)", r"\3 by \1\2\4"),
)  # fmt: skip


def reworded(text: str) -> str:
    """It asks the same, in fewer of the ways that there are to ask it."""
    return _rewritten(text, (*_SPELLING, *_COURTESIES, *_IDIOMS, *_ORDER))


def as_command(text: str) -> str:
    """A request or a wish as a bare instruction. Any other sentence stays as it is."""
    return _rewritten(text, _COMMANDS)


def _rewritten(text: str, rules: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, collapse(text), flags=re.I)
    return collapse(text)
