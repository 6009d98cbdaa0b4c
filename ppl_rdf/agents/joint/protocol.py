"""Requests, responses, waits and inquiries. A question and its answer fall in one round."""

from collections.abc import Callable, Mapping

from ppl_rdf.agents.joint.actors import Actor, Agreement, PendingWait
from ppl_rdf.agents.joint.log import Act
from ppl_rdf.agents.joint.operators import REQUEST, Operator, goal_of, service_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.model.steps import WaitKind
from ppl_rdf.model.terms import Constant, Term, Variable, term_text
from ppl_rdf.runs.logic.solver import Solver, is_ground
from ppl_rdf.runs.logic.world import World
from ppl_rdf.runs.outside import Call, Result
from ppl_rdf.runs.trace import Occurrence, Status

_PENDING = Result(pending=True)


class CoordinationProtocol:
    """Performs the operators of some actors. `record` is told all that is said."""

    def __init__(
        self, catalog: Catalog, actors: Mapping[str, Actor], record: Callable[..., None]
    ) -> None:
        self._catalog, self._actors, self._record = catalog, actors, record
        self._solver = Solver(World(catalog, {}))

    def perform(self, actor: Actor, operator: Operator, call: Call) -> Result:
        """The action for an operator. That of a wait is asked again until it is over."""
        occurrence = actor.executor.occurrences[call.occurrence]
        if operator == REQUEST:
            helper, service = self._parties(actor, occurrence, call, open_ended=False)
            assert helper
            actor.speak(occurrence.number)
            answer = self._request(actor, helper, service, occurrence)
            if isinstance(answer, str):
                return Result(fails=answer)
            actor.owed.append(answer)
            return Result()
        wait = actor.waits.get(occurrence.number) or self._begin(actor, operator, occurrence, call)
        if actor.is_diverted(wait):
            return _PENDING
        return self._expect(actor, wait) if operator is WaitKind.FOR_REQUEST else _await(wait)

    def _parties(
        self, actor: Actor, occurrence: Occurrence, call: Call, *, open_ended: bool
    ) -> tuple[Actor | None, Term]:
        """The other actor and the service. Only an `open_ended` step may leave them unbound."""

        def misuse(fault: object) -> InputError:
            file = self._catalog.file(self._catalog.procedures[occurrence.procedure])
            return InputError.at(f"in {call.step}: {fault}", call.step.position, file)

        if len(occurrence.arguments) != 2:
            raise misuse('give an actor and a service, such as "Ann" ["load" $box]')
        who, service = (each.value for each in occurrence.arguments)
        if not open_ended and not (is_ground(who) and is_ground(service)):
            raise misuse(f"{term_text(service if is_ground(who) else who)} needs a value")
        if not (goal_of(service) or isinstance(service, Variable)):
            raise misuse(f'a service is a list such as ["load" $box], not {term_text(service)}')
        if isinstance(who, Variable):
            return None, service
        name = str(who.value) if isinstance(who, Constant) else term_text(who)
        if name not in self._actors:
            raise misuse(UnknownNameError("actor", name, self._actors))
        if self._actors[name] is actor:
            raise misuse(f"{name} is the actor that does this step")
        return self._actors[name], service

    # Requests

    def _request(
        self, asker: Actor, helper: Actor, service: Term, origin: Occurrence
    ) -> Agreement | str:
        """The agreement, or why there is none. The helper's own waits decide."""
        subject, goal = service_text(service), goal_of(service)
        self._record(asker, Act.REQUEST, subject, helper.name)
        expecting = any(self._fits(wait, asker, service) for wait in helper.waits.values())
        bound_to = [name for name in _commitments(helper) if name != asker.name]
        if goal is None or not helper.executor.applies(goal):
            refusal = "it has no procedure that applies"
        elif bound_to and not expecting:
            refusal = f"it has agreed to wait for {bound_to[0]}"
        else:
            remark = "it expected this" if expecting else ""
            self._record(helper, Act.AGREE, subject, asker.name, remark)
            return _promise(Agreement(asker, helper, service, origin))
        self._record(helper, Act.DECLINE, subject, asker.name, refusal)
        return f"{helper.name} declined {subject}"

    def _fits(self, wait: PendingWait, asker: Actor, service: Term) -> bool:
        """Whether this is a wait for just such a request, and has had none."""
        if wait.kind is not WaitKind.FOR_REQUEST or wait.agreement or wait.service is None:
            return False
        matched = self._solver.match(wait.service, service, {})
        return wait.partner in (None, asker) and matched is not None

    # Waits

    def _begin(
        self, actor: Actor, kind: WaitKind, occurrence: Occurrence, call: Call
    ) -> PendingWait:
        open_ended = kind is WaitKind.FOR_REQUEST
        partner, service = self._parties(actor, occurrence, call, open_ended=open_ended)
        wait = PendingWait(kind, service_text(service), partner, occurrence, service)
        actor.waits[occurrence.number] = wait
        self._record(actor, Act(kind), wait.subject, partner.name if partner else "anyone")
        for agreement in () if open_ended else actor.owed:
            if (agreement.helper, agreement.service) == (partner, service):
                actor.owed.remove(agreement)
                wait.agreement = agreement
                break
        return wait

    def _expect(self, actor: Actor, wait: PendingWait) -> Result:
        """A wait for a request lasts until that has been served, or is no longer expected."""
        if wait.agreement is None:
            asked = (
                each for each in actor.unexpected if self._fits(wait, each.asker, each.service)
            )
            if agreement := next(asked, None) or self._notice(actor, wait):
                actor.unexpected.remove(agreement)
                agreement.during = None  # if it is served already, this wait is its place
                wait.agreement = agreement
        arguments = wait.occurrence.arguments
        if wait.agreement is None:
            if not wait.hopeless:
                return _PENDING
            bound = all(is_ground(each.value) for each in arguments)
            return Result(fails=None if bound else f"no request for {wait.subject} came")
        if wait.agreement.status is Status.ACTIVE:
            return _PENDING
        values = (wait.agreement.asker.name, wait.agreement.service)
        return Result({each.role: value for each, value in zip(arguments, values, strict=True)})

    def _notice(self, actor: Actor, expecting: PendingWait) -> Agreement | None:
        """To one that expects a request, another's implicit wait says as much as the request."""
        for other in self._actors.values():
            for wait in other.waits.values():
                unasked = wait.kind is WaitKind.IMPLICIT and not (wait.agreement or wait.hopeless)
                if not (unasked and wait.partner is actor and wait.service):
                    continue
                if self._fits(expecting, other, wait.service):
                    self._record(actor, Act.NOTICE, wait.subject, other.name)
                    wait.agreement = Agreement(other, actor, wait.service, wait.occurrence, False)
                    return _promise(wait.agreement)
        return None

    def follow_up(self, actor: Actor, wait: PendingWait) -> None:
        """Asks about a wait that has lasted too long, or at last asks for an implicit service."""
        partner, agreement = wait.partner, wait.agreement
        assert partner
        goal = goal_of(wait.service) if wait.service else None
        if wait.service and goal and not (agreement or partner.is_doing(goal)):
            answer = self._request(actor, partner, wait.service, wait.occurrence)
            wait.agreement = None if isinstance(answer, str) else answer
            wait.hopeless = not (wait.agreement or partner.has_plans)  # a plan may yet provide it
            return
        self._record(actor, Act.INQUIRE, wait.subject, partner.name)
        reason = ""
        if agreement:
            wait.hopeless, reason = agreement.status is Status.FAILED, agreement.reason
        elif wait.pool and not partner.is_running(wait.pool):
            wait.hopeless, reason = True, "its process is over"
        answered = Act.OPT_OUT if wait.hopeless else Act.CONFIRM
        self._record(partner, answered, wait.subject, actor.name, reason)


def _promise(agreement: Agreement) -> Agreement:
    agreement.helper.promised.append(agreement)
    agreement.helper.unexpected.append(agreement)
    return agreement


def _commitments(actor: Actor) -> list[str]:
    """Those for whom an actor has agreed, in words, to wait."""
    waits = (wait for wait in actor.waits.values() if wait.kind is not WaitKind.FOR_REQUEST)
    agreements = (wait.agreement for wait in waits if wait.agreement)
    return [a.helper.name for a in agreements if a.spoken and a.status is not Status.SUCCEEDED]


def _await(wait: PendingWait) -> Result:
    """An actor sees that a service is done, but has to ask to learn that it was given up."""
    assert wait.partner and wait.service
    name, goal = wait.partner.name, goal_of(wait.service)
    if wait.hopeless:
        verb = "opted out of" if wait.agreement else "declined"
        return Result(fails=f"{name} {verb} {wait.subject}")
    if wait.agreement:
        return Result() if wait.agreement.status is Status.SUCCEEDED else _PENDING
    if wait.kind is WaitKind.AGREED:
        return Result(fails=f"{name} has not agreed to {wait.subject}")
    return Result() if goal and wait.partner.has_done(goal) else _PENDING
