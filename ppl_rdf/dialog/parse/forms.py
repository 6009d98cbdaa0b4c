"""The forms of sentence that ask each kind of question, once `rewording` has tidied them.

The first of `FORMS` that fits a sentence is its likeliest reading. If the words then name nothing,
each of `LOOSE_FORMS` that fits is tried in turn.
"""

import re

from ppl_rdf.dialog.parse.lexicon import AFTER, AUXILIARY, BE, BEFORE, NEGATION, SUPPOSING
from ppl_rdf.dialog.questions import Kind

_WHAT = r"(?:what|which)"
_STEPS = r"(?:steps?|tasks?|activit(?:y|ies)|actions?|stages?|things?|subtasks?)"
_ROLES = (
    r"(?:role|department|team|group|person|people|user|lane|pool|agent|actor|party|participant"
    r"|unit|function|side|system)s?"
)
# Words between "what" and "after" that add nothing: "what has to be done right after".
_COMING = (
    rf"(?: (?:{AUXILIARY}|{_STEPS}|the|to|be|been|you|we|i|they|one|he|she|it|that|comes?|came"
    r"|happens?|happened|occurs?|goes|done|gets?|needs|needed|required|performed|executed|runs?"
    r"|follows?|right|just|directly|immediately|straight|next|previous|else"
    r"|possibly|usually|then|very|always|still|exactly|actually|finished|completed))*"
)
_TOGETHER = (
    r"(?:in parallel|at the same time|simultaneous(?:ly)?|concurrent(?:ly)?|side by side"
    r"|at once|overlap|parallel)"
)
_BESIDE = rf"(?:{_TOGETHER} (?:with|to|as)|alongside)"
_CAN = r"(?:can|could|may|might|is (?:it )?possible)"
_INPUTS = r"(?:inputs?|pre-?conditions?|pre-?requisites?|requirements?|arguments?|parameters?)"
_OUTPUTS = r"(?:outputs?|results?|effects?|outcomes?)"
_DATA = (
    r"(?: (?:(?:kind|sort|type)s? of|data|objects?|stores?|info(?:rmation)?|details|documents?"
    r"|paperwork|resources?|conditions?|facts?|predicates?|inputs?|outputs?|else|exactly))*"
)
_WHAT_DATA = _WHAT + _DATA + _COMING
_CASES = r"(?:condition|circumstance|case|situation|scenario)s?"
_DUTIES = r"(?:job|role|duties|tasks|responsibilit(?:y|ies))"
_ENTITLED = (
    r"(?:allowed|supposed|required|needed|tasked with|involved in"
    r"|(?:assigned|authori[sz]ed|entitled|permitted) to)"
)
_OF = r"(?:of|for|to|in|from|during|when|while)"
_IF = rf"(?P<word>{SUPPOSING}) (?P<condition>.+)"
_S, _O = r"(?P<subject>.+?)", r"(?P<other>.+?)"
_C = r"(?P<condition>.+?)"
_SENT = r"(?:is|are|gets?|go(?:es)?|needs?|requires?|ha(?:s|ve) to|must|will|leads? to)(?! there)"
_AT_WHAT = rf"(?:how|where|(?:with )?{_WHAT}(?: {_STEPS})?) {AUXILIARY}"
_TWO = rf"{_S} (?:and|or|vs|versus) {_O}"
_WHICH_STEP = (
    rf"(?:(?:in|at|by|during) )?{_WHAT}(?: of the)?(?: \w+)?? (?:{_STEPS}|methods?|operators?)"
)
_DIRECTLY = r"(?:directly|immediately|right|straight)"
_LEAD = r"(?:leads? to|results? in|ends? (?:in|with)|triggers?|causes?|followed by)"
_SOMEONE = rf"(?:{_ROLES}|one|employee|individual|performer|guy)"
_SAME = rf"(?:(?:the|one and the|one) same|one|a single) {_SOMEONE}"
_OTHERS = rf"(?:an? |two )?(?:different|separate|distinct) {_SOMEONE}"
_FIXED = r"(?:an?|any) (?:(?:fixed|set|strict|particular|specific|required|defined|certain) )?"
_ORDER = r"(?:order|ordering|sequence)"
_IN_ORDER = (
    rf"(?:in {_FIXED}{_ORDER}|in sequence|sequential(?:ly)?|one after (?:the other|another))"
)
_UNORDERED = r"(?:in (?:any|either|whatever|whichever) order|independent(?:ly)?(?: of each other)?)"
_CHANGING = r"(?: different(?:ly)?| special| extra| changes?| appl(?:y|ies))?"
_GIVEN = rf"{SUPPOSING}|to|with|for|on|upon|about"
_MUST = r"(?:must|do|does|will|should)"
_PROCESS = r"(?:it|we|(?:the|this) (?:process|procedure|workflow|flow))"
_HERE = rf"(?: (?:in|of) {_PROCESS})?"
_USING = (
    r"(?P<verb>(?:us(?:e|ing)|need|requir|read|consum|tak|access|rel[iy]|depend)\w*"
    r"(?: (?:from|on))?)"
)
_MAKING = (
    r"(?P<verb>(?:wr[io]t|creat|produc|generat|output|updat|chang|modif|sav|stor|fill|populat|set"
    r"|add|provid|suppl|yield|mak(?!\w* up\b)|giv|deliver|establish|achiev)\w*"
    r"(?: (?:to|into|in))?)"
)
_REMOVING = r"(?P<verb>(?:remov|delet|clear|eras|retract|negat|destroy|free)\w*|gets? rid of)"
_AS_PUT = r"(?: as (?:an? )?(?:in|out)puts?)?"
_USES = ((Kind.USERS, _USING), (Kind.MAKERS, _MAKING), (Kind.REMOVERS, _REMOVING))

_OPENINGS = (_WHAT, AUXILIARY, BE, _CAN, _MUST, _WHICH_STEP, _AT_WHAT, "what", "who", "how")

FORMS = (
    (Kind.PROGRESS, r"what (?:are|is) (?:you|we|it|the \w+) (?:waiting (?:for|on)|doing)(?: now)?"),
    (
        Kind.PROGRESS,
        r"what (?:did|have|has) (?:you |we |it |been )?(?:do|done|happened)(?: so far)?",
    ),
    (Kind.PROGRESS, rf"what{_COMING} (?:next|now|left|remains|happened|status)(?: to do)?"),
    (Kind.PROGRESS, r"where are (?:we|you)(?: now)?|status|why (?:are|is) \w+ (?:waiting|stuck)"),
    (Kind.PROGRESS, r"why (?:did|has|have) (?:it|you|the run) (?:fail|stop)\w*"),
    (Kind.PROGRESS, r"any (?:progress|news|update)|how far along .*|what is the hold-?up"),
    (Kind.PROGRESS, r"why is (?:it|this) taking so long"),
    (Kind.INSTRUCTION, r"(?P<subject>do not (?!you|we|they|i\b).+)"),
    (Kind.FAILS, rf"(?:why|when|how) (?:{_CAN}|would) {_S} (?:fail|go wrong)"),
    (Kind.WHY_NOT, rf"(?:why|how come) (?=.*{NEGATION}){_S}(?: begun| started)?(?: yet)?"),
    (Kind.WHY, rf"(?:why|how come) {_S}"),
    (Kind.WHAT_IF, rf"(?:and )?what{_COMING} (?!where){_IF}"),
    (
        Kind.WHAT_IF,
        rf"(?:what|how) (?:{AUXILIARY} )?(?P<role>[\w ]+) (?:do|react|respond) {_IF}",
    ),
    (Kind.BESIDE, rf"{_WHAT}{_COMING} {_BESIDE} {_S}"),
    (Kind.BETWEEN, rf"{_WHAT}{_COMING}(?: lies?| there| in)* between {_TWO}"),
    (Kind.EARLIER, rf"(?:in )?{_WHAT} (?:{BE} the )?{_ORDER} (?:of|{AUXILIARY}) {_TWO}"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} wait(?:ing|ed)? (?:for|on) (?:{BEFORE}|until|to|at) {_S}"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} (?!we |you |it ){_S} (?:have to )?wait(?:ing)? (?:for|on)"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} (?:first|next){_COMING} {AFTER} {_S}"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} (?:{AFTER}|follows?|succeeds?|successors? of) {_S}"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} {_S} (?:followed by|lead to)"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} (?:{BEFORE}|prece+de?s?|leads? (?:up )?to) {_S}"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} (?:predecessors? of {_S})"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} {_S} (?:preceded by|come after|follow)"),
    (Kind.AFTER, rf"{_WHAT} {AUXILIARY} {_S} (?:come before|precede)"),
    (Kind.AFTER, rf"{_S} (?:(?:comes|is) before|precedes|is followed by|leads to) what"),
    (Kind.BEFORE, rf"{_S} (?:(?:comes|is) after|follows|is preceded by) what"),
    (Kind.FAILS, rf"what (?:can|could|might) go wrong (?:{_OF}|with) {_S}"),
    (Kind.EARLIER, rf"{_WHAT}{_COMING} (?:first|earlier)[,:]? {_S},? or {_O}"),
    (Kind.AFTER, rf"(?:having )?{_S}[.,;]? (?:so |then |and )?what{_COMING}(?: now| then)?"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} last{_COMING} {BEFORE} {_S}"),
    (Kind.FIRST, rf"{_WHAT}{_COMING} (?:first|initial|starting){_COMING}(?: {_OF} {_S})?"),
    (Kind.LAST, rf"{_WHAT}{_COMING} (?:last|final){_COMING}(?: {_OF} {_S})?"),
    (Kind.FIRST, rf"{_AT_WHAT} {_S} (?:start|begin)(?: with)?"),
    (Kind.LAST, rf"{_AT_WHAT} {_S} (?:end|finish)(?: with)?"),
    (
        Kind.WHO_NEXT,
        rf"(?:who|{_WHAT} {_ROLES}){_COMING}(?: (?:takes?|picks?|steps?|acts?|handles?|receives?"
        rf"|continues?|works?|over|up|in|on|involved|responsible))*{_COMING}"
        rf" (?:{AFTER} {_S}|{_IF})",
    ),
    # These ask to whom a thing is done, not by whom.
    (Kind.BEYOND, rf"who (?:{BE}|gets?|will be) (?!{_ENTITLED})\w+ed\b.*(?<! by)"),
    (Kind.BEYOND, rf"(?:whom? {AUXILIARY} .+ (?:to|for|with|from)|(?:to|for|with|from) whom .+)"),
    (Kind.WHO, rf"who {BE} {_ENTITLED} {_S}"),
    (Kind.WHO, rf"who has (?:the )?(?:authority|right|permission|job|responsibility) {_S}"),
    (Kind.WHO, rf"whom? (?:do|should|can) \w+ (?:go|turn|talk|speak) to {_S}"),
    (
        Kind.BEYOND,
        rf"whom? (?:{AUXILIARY} (?:we|you|i|they) .+|{BE} (?:the|an?|my|our)(?: \w+){{1,2}})",
    ),
    (Kind.WHO, rf"who {_S}[,:] (?:\w+ ){{1,3}}or(?: \w+){{1,3}}"),
    (Kind.WHO, rf"(?:who|by whom|{_WHAT} {_ROLES}|whose \w+ is it) {_S}"),
    (Kind.WHO, rf"{_S} by whom?"),
    *(
        (kind, rf"{_WHICH_STEP}(?: {AUXILIARY})? {verb} (?!{_OF} ){_S}{_AS_PUT}")
        for kind, verb in _USES
    ),
    (
        Kind.HOW,
        rf"{_WHAT} (?:methods?|ways?){_COMING}(?: there| exist| available)* (?:for|to|of) {_S}",
    ),
    (Kind.HOW, rf"{_WHAT} methods?{_COMING} (?:decompose|implement|refine)s? {_S}"),
    (Kind.MAKERS, rf"where {AUXILIARY} {_S} come from"),
    (Kind.NEEDS, rf"{_WHAT} {BE} (?:the )?{_INPUTS} (?:needed |required )?{_OF} {_S}"),
    (Kind.GIVES, rf"{_WHAT} {BE} (?:the )?{_OUTPUTS} {_OF} {_S}"),
    (Kind.NEEDS, rf"{_WHAT_DATA} (?:need|needed|required|necessary|true|hold) \w+ {_S}"),
    (Kind.NEEDS, rf"{_WHAT}{_DATA} (?:do|does|will) {_S} {_USING}(?: in)?{_AS_PUT}"),
    (Kind.GIVES, rf"{_WHAT}{_DATA} (?:do|does|will) {_S} (?:return|affect|{_MAKING}){_AS_PUT}"),
    (Kind.GIVES, rf"{_WHAT}{_DATA} (?:{BE} produced (?:by|in|when)|comes out of) {_S}"),
    (Kind.GIVES, rf"what{_COMING} (?:out of|changes (?:when|by|with)) {_S}"),
    (Kind.INVOLVED, rf"{_WHAT}{_COMING} (?:involved|included) {_OF} {_S}"),
    (Kind.INVOLVED, rf"{_WHAT}{_COMING} {_S} (?:involve|include|entail|consist of|contain|have)"),
    (Kind.HOW, rf"{_WHAT}{_COMING}(?: there| on| contained)? (?:inside|within)(?: of)? {_S}"),
    (Kind.HOW, rf"{_WHAT}{_COMING} {_S} (?:decomposed?|expand|break down|broken down) (?:in)?to"),
    (Kind.HOW, rf"{_WHAT}{_COMING} {_S} made (?:up )?of"),
    (Kind.HOW, rf"{_WHAT} {BE} (?:all )?(?:the )?(?:\w+ )?(?:{_STEPS}|ways?|methods?) {_OF} {_S}"),
    (Kind.HOW, rf"what (?:{BE} the (?:procedure|process)|happens) {_OF} {_S}"),
    (Kind.HOW, rf"{_WHAT} {_STEPS} (?:make up|{BE} (?:there |needed |required )?{_OF}) {_S}"),
    (
        Kind.DUTIES,
        rf"{_WHAT}(?: {_STEPS})? {AUXILIARY} {_S} (?:have to )?(?:do|perform|handle|own){_HERE}",
    ),
    (Kind.DUTIES, r"what (?P<subject>the .+) (?:does|do|performs|handles)"),
    (Kind.DUTIES, rf"{_WHAT}(?: {_STEPS})? {BE} (?:done|performed|handled) by {_S}"),
    (Kind.DUTIES, rf"{_WHAT} {BE} {_S}(?: responsible for| in charge of)"),
    (Kind.WHEN, rf"how is it decided (?:whether|if|when) {_S}"),
    (Kind.WHEN, rf"(?:when|(?:under|in|on) {_WHAT} {_CASES}) {_S}"),
    (Kind.HOW, rf"(?:in )?(?:how many|{_WHAT}) ways {_S}"),
    (Kind.REPEATS, rf"how (?:often|many times) {_S}"),
    (Kind.BEYOND, r"how (?:long|much|many|soon|far|old|fast|big|well)\b.*"),
    (Kind.BEYOND, rf"how (?!exactly|{AUXILIARY} )\w+ {BE} (?:the|an?|it|this|that|\w+ing)\b.*"),
    (Kind.HOW, rf"how (?:to )?{_S}(?: works?)?"),
    (Kind.HOW, rf"(?:describe|explain|outline|summari[sz]e) {_S}"),
    (Kind.HOW, rf"(?:(?:walk|take|run|talk|guide) (?:me|us) through|tell me about) {_S}"),
    (Kind.HOW, rf"(?:list|show(?: me)?|give me) (?:all )?(?:the )?{_STEPS} {_OF} {_S}"),
    # Looser forms, which go by one telling word.
    (Kind.NEEDS, rf"{_WHAT_DATA} (?:used|needed|required|(?:go|goes|fed) into|{_INPUTS}) {_S}"),
    (Kind.GIVES, rf"{_WHAT_DATA} (?:produced|generated|{_OUTPUTS}) {_S}"),
    (Kind.WHEN, rf"{_WHAT_DATA} (?:triggers?|causes?|reasons?|(?:decides|determines) \w+) {_S}"),
    (Kind.DUTIES, rf"{_WHAT_DATA} (?:(?:belongs?|assigned|falls?) to|{_DUTIES} of) {_S}"),
    (Kind.DUTIES, rf"{_WHAT} {BE} {_S} {_DUTIES}"),
    (Kind.HOW, rf"{_WHAT_DATA} (?:makes? up|{_STEPS} {_OF}) {_S}"),
    (Kind.HOW, rf"(?:\w+ ){{0,2}}an? (?:overview|outline|summary) of {_S}"),
    (Kind.HOW, rf"what {BE} {_S}"),
    (Kind.UNKNOWN, r"(?:what|which|where|whom|whose)\b.*"),
    *(
        (kind, form)
        for kind, agent in ((Kind.SAME_AGENT, _SAME), (Kind.OTHER_AGENT, _OTHERS))
        for form in (
            rf"{AUXILIARY} (?:it )?{agent}(?: who| that)? (?!by ){_TWO}",
            rf"{AUXILIARY} {_TWO} (?:by|in|to) {agent}",
            rf"{AUXILIARY} {_S} (?:by|in|to) {agent} (?:as|than|from|who|that) {_O}",
            rf"{AUXILIARY} (?:the )?{_SOMEONE} (?:who|that) {_S} {agent} (?:who|that) {_O}",
        )
    ),
    (
        Kind.SAME_AGENT,
        rf"{AUXILIARY} (?:whoever|(?:the|{_SAME}|the {_SOMEONE}) (?:who|that)) {_S} also {_O}",
    ),
    (Kind.ORDERED, rf"is there {_FIXED}(?:{_ORDER}|dependency) (?:between|of|for|to) {_TWO}"),
    (Kind.ORDERED, rf"(?:does|is) the {_ORDER} (?:of|between) {_TWO} (?:matter|fixed|important)"),
    (Kind.ORDERED, rf"does (?:the {_ORDER}|it) matter (?:for|between|in {_WHAT} order) {_TWO}"),
    (Kind.ORDERED, rf"does it matter (?:whether|if|which comes first,?) {_TWO}(?: first)?"),
    (Kind.EARLIER, rf"{AUXILIARY} {_TWO} {_IN_ORDER},? or {_TOGETHER}"),
    (Kind.EARLIER, rf"{AUXILIARY} {_TWO} {_TOGETHER},? or {_IN_ORDER}"),
    (Kind.EARLIER, rf"{AUXILIARY} {_S} (?:before or after|after or before) {_O}"),
    (Kind.UNORDERED, rf"{AUXILIARY} {_TWO} {_UNORDERED}"),
    (Kind.ORDERED, rf"{AUXILIARY} {_TWO} {_IN_ORDER}"),
    (Kind.UNORDERED, rf"{AUXILIARY} {_S} independent(?:ly)? (?:of|from) {_O}"),
    (
        Kind.EXCLUSIVE,
        rf"{AUXILIARY} {_TWO} (?:(?:mutually )?exclusive|alternatives|exclude each other)",
    ),
    (Kind.EXCLUSIVE, rf"(?:do|does) {_S} (?:exclude|rule out|preclude) {_O}"),
    (Kind.MUST_PRECEDE, rf"{_MUST} .+? wait (?:until|till|for) {_S} {BEFORE} {_O}"),
    (Kind.MUST_PRECEDE, rf"{BE} {_S} an? (?:pre-?requisite|pre-?condition) (?:for|of|to) {_O}"),
    (Kind.DIRECTLY_PRECEDES, rf"{AUXILIARY} {_S} {_DIRECTLY} (?:before|precede|followed by) {_O}"),
    (Kind.DIRECTLY_PRECEDES, rf"{AUXILIARY} {_O} (?:{_DIRECTLY} (?:after|follow)|next after) {_S}"),
    (Kind.IS_FIRST, rf"{AUXILIARY} {_S} the (?:very )?first(?: {_STEPS}{_COMING}| one)?{_HERE}"),
    (Kind.IS_LAST, rf"{AUXILIARY} {_S} the (?:very )?(?:last|final)(?: {_STEPS}{_COMING})?{_HERE}"),
    (Kind.IS_FIRST, rf"{AUXILIARY} {_PROCESS} (?:always )?(?:start|begin) (?:with|by|at) {_S}"),
    (Kind.IS_LAST, rf"(?:do|does|is) {_PROCESS} (?:end|finish|over|done)\w* (?:after|once) {_S}"),
    (Kind.LEADS_TO, rf"{AUXILIARY} {_S} followed by {_O}"),
    (Kind.CONCURRENT, rf"{AUXILIARY} {_S} (?:run )?{_BESIDE} {_O}"),
    (Kind.CONCURRENT, rf"{AUXILIARY} {_S} and {_O} (?:run )?{_TOGETHER}"),
    (Kind.PRECEDES, rf"{AUXILIARY} {_S} (?:comes? )?(?:{BEFORE}|precede) {_O}"),
    (Kind.PRECEDES, rf"{AUXILIARY} {_O} (?:comes? )?(?:(?:only )?after|follow|preceded by) {_S}"),
    (
        Kind.BOTH,
        rf"{_CAN} (?!.* (?:{BEFORE}|after|without) both )(?P<subject>.*?\bboth .+?) and {_O}",
    ),
    (Kind.BOTH, rf"{_CAN} {_S} and {_O} (?:both|together|(?:in|for|on) (?:the same|one) \w+)"),
    (Kind.BOTH, rf"{_CAN} {_S} and {_O} both(?: .+)?"),
    (Kind.WITHOUT, rf"{_CAN} {_S} without {_O}"),
    (Kind.FAILS, rf"{_CAN} {_S} (?:ever )?(?:fail|go wrong)"),
    (Kind.ONCE, rf"{AUXILIARY} {_S} (?:only|just|at most) (?:once|one time)"),
    (Kind.MUST, rf"{AUXILIARY} {_S}"),
    (Kind.UNKNOWN, r"(?:\w+ |.*[,.;:] )(?:what|which|who|whom|where|why|how)\b.*"),
    (Kind.INSTRUCTION, _S),
)

LOOSE_FORMS = (
    (
        Kind.AFTER,
        rf"what {AUXILIARY} (?P<role>.+?) (?:have to )?do(?: next| {_DIRECTLY})? {AFTER} {_S}",
    ),
    (Kind.WHO_NEXT, rf"who {_O} (?:{AFTER} {_S}|{_IF})"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} (?:to|with) .+? {AFTER} {_S}"),
    (Kind.WHAT_IF, rf"{_WHAT}{_COMING} (?:to|with) (?:it|them|(?:the|an?|my) \w+(?: \w+)?) {_IF}"),
    (Kind.WHAT_IF, rf"(?:{_WHAT} {_STEPS}|what){_COMING}{_CHANGING} (?:{_GIVEN}) {_C}"),
    (
        Kind.WHAT_IF,
        rf"(?:how|where) {AUXILIARY} {_C} (?:handled|treated|dealt with|go|sent|routed)",
    ),
    (Kind.WHAT_IF, rf"how {AUXILIARY} (?:\w+|{_PROCESS}) (?:handle|treat|does|react to) {_C}"),
    (Kind.AFTER, rf"{_WHAT} {BE} (?:the )?(?:possible )?(?:outcomes|results) {_OF} {_S}"),
    (Kind.BEFORE, rf"{_WHAT}{_COMING} {_S} depend on"),
    (Kind.BEFORE, rf"how {AUXILIARY} \w+ (?:get to|reach|arrive at) {_S}"),
    (Kind.BESIDE, rf"{_WHAT}{_COMING}(?: going on)? (?:while|during) {_S}"),
    *(
        (kind, form)
        for kind, verb in _USES
        for form in (
            rf"(?:who|what|{_WHAT} {_ROLES})(?: {AUXILIARY})? {verb} {_S}",
            rf"(?:where|when|how|what|{_WHICH_STEP}) {AUXILIARY} {_S} {verb}(?: for| by)?",
            rf"(?:do|does|will) {_O} {verb} {_S}",
            rf"{BE} {_S} {verb} (?:by|in|for|to|during|when) {_O}",
        )
    ),
    (Kind.NEEDS, rf"{_WHAT_DATA} {_USING} (?:by|in|for|during) {_S}"),
    (Kind.GIVES, rf"{_WHAT_DATA} {_MAKING} (?:by|in|during|when) {_S}"),
    (Kind.WHICH_STEP, rf"{_WHICH_STEP} (?:uses?|calls?|contains?|includes?|invokes?) {_S}"),
    (Kind.WHICH_STEP, rf"where {BE} {_S} (?:used|called|invoked)"),
    (Kind.WHICH_STEP, rf"{_WHICH_STEP} {_S}"),
    (Kind.WHICH_STEP, rf"where(?: in {_PROCESS}) {AUXILIARY} {_S}"),
    (Kind.WHEN, rf"(?:for )?{_WHAT} (?:(?:kind|type|sort)s? of )?(?P<subject>\w+s {_SENT} .+)"),
    (Kind.WHEN, rf"(?:for )?{_WHAT} (?:kind|type|sort)s? of (?P<subject>\w+ {_SENT} .+)"),
    (Kind.WHEN, rf"{_WHAT_DATA} (?:true|hold|met|the case) (?:for|to|so that) {_S}"),
    (Kind.REPEATS, rf"{_CAN} {_S} (?:be )?(?:retried|redone|reworked|revisited|tried again)"),
    (Kind.REPEATS, rf"{_CAN} .*?\b(?:retry|redo|revisit|(?:go|get|come|loop) back to) {_S}"),
    (Kind.REPEATS, rf"{_CAN} (?P<subject>.*\b(?:more than one|multiple|several) .+)"),
    (Kind.MUST_PRECEDE, rf"{_MUST} {_O} (?:(?:have|need) to )?wait (?:until|till|for|on) {_S}"),
    (Kind.MUST_PRECEDE, rf"(?:do|does) {_O} (?:depend on|rely on|require|need) {_S}(?: first)?"),
    (Kind.MUST_PRECEDE, rf"{BE} {_S} (?:required|needed|necessary) (?:for|to) {_O}"),
    (Kind.MUST_PRECEDE, rf"{AUXILIARY} {_O} only (?:once|when|if) {_S}"),
    (Kind.LEADS_TO, rf"{AUXILIARY} {_S} {_LEAD} {_O}"),
    (Kind.PRECEDES, rf"{AUXILIARY} {_O} (?:once|following) {_S}"),
    (Kind.CONCURRENT, rf"{AUXILIARY} {_S} (?:while|during) {_O}"),
    (Kind.CONCURRENT, rf"{AUXILIARY} (?:the )?(?:two|both|the) {_S} (?:run )?{_TOGETHER}"),
    (Kind.IS_LAST, rf"{AUXILIARY} {_S} last"),
    (Kind.AFTER, rf"{_WHAT}{_COMING} wait(?:ing)? (?:for|on) {AFTER} {_S}"),
    (Kind.CAN_PRECEDE, rf"{_CAN} {_S},? (?:and|but) (?:then|later|afterwards) {_O}"),
    (Kind.BOTH, rf"{_CAN} {_S},? (?:and|but|yet|as well as) {_O}(?: anyway| too| as well)?"),
    (Kind.CAN_PRECEDE, rf"{_CAN} (?P<other>.*\bstill .+?) (?:even )?(?:if|when|though) {_S}"),
    (Kind.BOTH, rf"{_CAN} {_O} (?:even )?(?:if|when|though) {_S}"),
    (Kind.IMPLIES, rf"{AUXILIARY} {_O} (?:even )?(?:if|when|whenever|though|in case of) {_S}"),
    (
        Kind.IMPLIES,
        rf"{AUXILIARY} {_O} (?:for|on) (?:every|each|all) (?P<subject>.+ (?:that|which) .+)",
    ),
    (Kind.IMPLIES, rf"(?:do|does) {_S} (?:mean|imply)(?: that)? {_O}"),
    (Kind.WITHOUT, rf"{AUXILIARY} (?P<subject>.*\bever .+?) without {_O}"),
)


def fit(form: str, text: str) -> re.Match[str] | None:
    """A form is slow to compile, so how it opens is tried first."""
    if all(re.match(opening, text, re.I) for opening in _OPENINGS if form.startswith(opening)):
        return re.fullmatch(form, text, re.I)
    return None
