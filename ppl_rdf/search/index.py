"""The procedures that have been indexed so far, and which of them meet one criterion."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import chain
from types import NoneType
from typing import NamedTuple

from ppl_rdf._util.spelling import nearest
from ppl_rdf.languages.registry import READABLE, by_name
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Scope, Task
from ppl_rdf.search.annotations import Annotator, check_bound, holds, plain_key
from ppl_rdf.search.deadlines import Deadline
from ppl_rdf.search.facets import Facet, agent_variables, classes_above, doers, singulars
from ppl_rdf.search.query import Criterion, Field, usual_name
from ppl_rdf.text.index import CONTEXT, DETAIL, KIND, TextIndex
from ppl_rdf.text.synonyms import Likeness, Sense
from ppl_rdf.text.words import Word, terms, words

# How far a criterion reaches. Each step past `BROADER` takes in one more class above.
AS_ASKED, SYNONYMS, BROADER = range(3)

_LEAST_CREDIT = {Field.TOPIC: CONTEXT, Field.KEYWORD: DETAIL, Field.TASK: KIND}
_WORK = (Task, Scope, NoneType)  # the steps that someone does, and no step for a whole procedure
_REMEMBERED = 512  # criteria, since the same words are sought and suggested again and again
_ALWAYS_INDEXED = 50  # procedures that are indexed however short the time is


class SearchTerm(NamedTuple):
    """A criterion, with the numbers of the procedures that meet it."""

    criterion: Criterion
    procedures: Set[int]
    credits: Mapping[int, float] | None = None  # for words: the matcher's entries that have them
    also: Sequence[str] = ()  # what else the criterion was taken to mean
    remark: str = ""
    owning: Sequence[tuple[float, Set[int]]] = ()  # by their credit, those whose own entry has them


class Document(NamedTuple):
    """What is ranked and shown of a procedure."""

    procedure: Procedure
    iri: str
    language: str
    span: range  # its entries in the matcher: its own, then those of its steps
    agents: Sequence[Sequence[str]]  # who does each of those


class SearchIndex:
    """Procedures by their words and facets, numbered in the order of the catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.text = TextIndex(catalog, ())
        self.documents: list[Document] = []
        self.name_lengths: list[int] = []
        self.name_words: list[Sequence[str]] = []
        self.by_name: defaultdict[frozenset[str], list[int]] = defaultdict(list)  # by its `terms`
        self.facets = {field: Facet() for field in (Field.AGENT, Field.OBJECT_TYPE, Field.LANGUAGE)}
        self._annotator = Annotator(catalog)
        self._annotations: defaultdict[str, Facet] = defaultdict(Facet)
        self._above = classes_above(self.text.describer.broader())
        self._owners: list[int] = []  # the procedure of each of the matcher's entries
        self._own_entries: set[int] = set()
        self.term = lru_cache(_REMEMBERED)(self._term)

    @property
    def is_whole(self) -> bool:
        """Whether every procedure has been indexed."""
        return len(self.documents) == len(self.catalog.procedures)

    def fill(self, deadline: Deadline) -> None:
        """Indexes further procedures, until all are done or the time is up."""
        if not self.is_whole:
            waiting = list(self.catalog.procedures.values())[len(self.documents) :]
            self.term.cache_clear()
            self.text.extend(self._adding(deadline.cut(waiting, _ALWAYS_INDEXED)))

    def warm_cache(self) -> None:
        """Looks up the commonest words of names, which cost most and are most often suggested."""
        for word, _ in Counter(chain.from_iterable(self.name_words)).most_common(_REMEMBERED // 2):
            self.term(Criterion(Field.TOPIC, word))

    def _adding(self, procedures: Iterable[Procedure]) -> Iterator[Procedure]:
        """Hands each procedure to the matcher, and then files it under its facets."""
        for procedure in procedures:
            yield procedure
            self._add(procedure)

    def _add(self, procedure: Procedure) -> None:
        number, span = len(self.documents), self.text.spans[procedure.ref]
        language = self.catalog.by_path[procedure.source].language
        doing = {step.id: doers(procedure, step) for step in procedure.chart.steps}
        owners, named = doers(procedure), words(procedure.name)
        entries = (doing[step.id] if step else owners for step in map(self.text.step, span))
        agents = tuple([tuple(map(str, each)) for each in entries])
        self.documents.append(
            Document(procedure, self.catalog.iri(procedure), language, span, agents)
        )
        self.name_lengths.append(1 + len(named))
        self.name_words.append([word.text for word in named if word.text.isalpha()])
        self.by_name[terms(procedure.name)].append(number)
        self._owners += [number] * len(span)
        self._own_entries.add(span.start)
        everyone = chain(*doing.values(), owners)
        self.facets[Field.AGENT].add(number, self._agents(procedure, everyone))
        self.facets[Field.OBJECT_TYPE].add(number, self._object_types(procedure))
        self.facets[Field.LANGUAGE].add(number, [language])
        for key, text in self._annotator.of(procedure):
            self._annotations[key].add(number, [text])

    def _agents(self, procedure: Procedure, agents: Iterable[Name]) -> Iterator[str]:
        for agent in dict.fromkeys(agents):
            for space in (
                Namespace.AGENT,
                Namespace.OBJECT_TYPE,
            ):  # a variable is known by its type
                for labels in self.text.describer.labels(procedure, space, agent):
                    yield from labels
        yield from agent_variables(procedure)

    def _object_types(self, procedure: Procedure) -> Iterator[str]:
        for kind in filter(None, (each.object_type for each in procedure.parameters)):
            for labels in self.text.describer.labels(procedure, Namespace.OBJECT_TYPE, kind):
                yield from labels

    def separate(self, criteria: Iterable[Criterion]) -> list[Criterion]:
        """Each word of a topic as a criterion of its own, and the languages as one."""
        found, languages = [], []
        for each in criteria:
            if each.field is Field.LANGUAGE:
                languages += each.value.split(",")
            elif each.field is Field.TOPIC and (read := self.text.vocabulary.read(each.value)):
                found += [Criterion(Field.TOPIC, word.text) for word in read]
            else:
                found.append(each)
        if languages:
            names = (by_name(usual_name(each), READABLE).name for each in languages)
            found.append(Criterion(Field.LANGUAGE, ",".join(dict.fromkeys(names))))
        return list(dict.fromkeys(found))

    def _term(self, criterion: Criterion, reach: int = AS_ASKED) -> SearchTerm:
        match criterion.field:
            case Field.TOPIC | Field.KEYWORD | Field.TASK:
                return self._worded(criterion, reach)
            case Field.AGENT | Field.OBJECT_TYPE:
                return self._named(criterion, reach)
            case Field.LANGUAGE:
                languages = self.facets[Field.LANGUAGE]
                return SearchTerm(criterion, _members(languages, criterion.value.split(",")))
            case Field.ANNOTATION:
                return self._annotated(criterion)

    def _worded(self, criterion: Criterion, reach: int) -> SearchTerm:
        """All the words must be in one entry: the procedure's own, or that of one step."""
        vocabulary, least = self.text.vocabulary, _LEAST_CREDIT[criterion.field]
        if not (read := vocabulary.read(criterion.value)):
            return SearchTerm(
                criterion, set(), remark=f"The {criterion} has no word to search for."
            )
        senses = [self._senses(word, criterion.field, reach) for word in read]
        credits, *others = sorted((self._credits(each, least) for each in senses), key=len)
        for other in others:
            credits = {n: min(credit, other[n]) for n, credit in credits.items() if n in other}
        if criterion.field is Field.TASK:  # nobody does "Invoice approved?"
            credits = {n: c for n, c in credits.items() if isinstance(self.text.step(n), _WORK)}
        also = [
            vocabulary.spelling(term)
            for each in senses
            for term, likeness in each
            if likeness < _usual_likeness(criterion.field)
        ]
        owning = defaultdict(set)
        for entry in credits.keys() & self._own_entries:
            owning[credits[entry]].add(self._owners[entry])
        procedures = set(map(self._owners.__getitem__, credits))
        return SearchTerm(criterion, procedures, credits, also, owning=list(owning.items()))

    def _senses(self, word: Word, field: Field, reach: int) -> Sequence[Sense]:
        senses = self.text.vocabulary.senses(word)
        least = (_usual_likeness(field), Likeness.SYNONYM, Likeness.BROADER)[min(reach, BROADER)]
        if field is Field.TOPIC and senses and senses[0].likeness is Likeness.MISTYPED:
            least = min(least, Likeness.MISTYPED)
        return [sense for sense in senses if sense.likeness >= least]

    def _credits(self, senses: Sequence[Sense], least: float) -> Mapping[int, float]:
        """Where an entry has several senses of a word, the likeliest counts."""
        found: dict[int, float] = {}
        for term, likeness in reversed(senses):
            credits, trust = self.text.mentions(term), likeness.value
            if likeness is not Likeness.SAME or least > CONTEXT:
                credits = {n: credit * trust for n, credit in credits.items() if credit >= least}
            if len(senses) == 1:
                return credits
            found.update(credits)
        return found

    def _named(self, criterion: Criterion, reach: int) -> SearchTerm:
        facet, text = self.facets[criterion.field], criterion.value
        exact = facet.named(text)
        others = facet.akin(text) if reach >= SYNONYMS else []
        if reach >= BROADER:
            for name in (text, *exact):
                above = self._above.get(singulars(name), ())[: reach - SYNONYMS]
                others += filter(facet.members.__contains__, above)
        also = [name for name in dict.fromkeys(others) if name not in exact]
        return SearchTerm(criterion, _members(facet, (*exact, *also)), also=also)

    def heights(self, criteria: Iterable[Criterion]) -> int:
        """How many classes there are above the agents and object types, at most."""
        named = (each for each in criteria if each.field in (Field.AGENT, Field.OBJECT_TYPE))
        names = (n for c in named for n in (c.value, *self.facets[c.field].named(c.value)))
        return max((len(self._above.get(singulars(name), ())) for name in names), default=0)

    def _annotated(self, criterion: Criterion) -> SearchTerm:
        _, bound, key, sign = criterion
        check_bound(sign, bound)
        if (facet := self._annotations.get(plain_key(key))) is None:
            near = nearest(plain_key(key), self._annotations, most=8, cutoff=0)
            remark = f"No procedure has the annotation “{key}”."
            remark += f" The nearest are: {', '.join(near)}." if near else ""
            return SearchTerm(criterion, set(), remark=remark if self.is_whole else "")
        verdicts = {value: holds(value, sign, bound) for value in facet.members}
        passing = _members(facet, (value for value in verdicts if verdicts[value]))
        odd = [value for value in verdicts if verdicts[value] is None]
        if left_out := _members(facet, odd) - passing:
            remark = f"Left out {len(left_out):,} whose “{key}” cannot be compared with {bound}"
            return SearchTerm(criterion, passing, remark=f"{remark}, such as “{odd[0]}”.")
        return SearchTerm(criterion, passing)


def _usual_likeness(field: Field) -> Likeness:
    """What a word may stand for without a remark. A topic is about payment if it says "pay"."""
    return Likeness.DERIVED if field is Field.TOPIC else Likeness.SAME


def _members(facet: Facet, names: Iterable[str]) -> set[int]:
    return set[int]().union(*(facet.members.get(name, ()) for name in names))
