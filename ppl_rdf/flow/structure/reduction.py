"""Replacing each part of a net that has one way in and one way out by its block."""

from collections.abc import Sequence

from ppl_rdf.flow.structure.junctions import (
    Junction,
    JunctionGraph,
    Merge,
    NoStructureError,
    Path,
    PathCondition,
    Split,
    single_path,
)
from ppl_rdf.model.blocks import Block, Branch, Catch, Choice, Loop, Parallel, Series, Try
from ppl_rdf.model.conditions import TRUE, Condition, conjunction, negation, truth
from ppl_rdf.model.steps import Gateway, Mode

_ONE_TOKEN = (Mode.EXCLUSIVE, Mode.DEFERRED)


def reduce_graph(net: JunctionGraph) -> None:
    """Folds all that can be folded. Each junction is looked at only when its paths change."""
    while net.changed:
        junction, _ = net.changed.popitem()
        if junction in net.junctions:
            if isinstance(junction, Split):
                _fold_split(net, junction)
            elif isinstance(junction, Merge):
                _fold_merge(net, junction)


def closes(target: Junction, split: Split) -> bool:
    """Whether a junction turns the tokens of a split back into one."""
    if target.mode in (None, Mode.INCLUSIVE):
        return True
    return target.mode is (Mode.EXCLUSIVE if split.mode in _ONE_TOKEN else split.mode)


def loop_head(split: Split) -> Merge | None:
    """The merge just before a split, if the split is a test that can lead back to it."""
    [head] = split.incoming
    tests = split.mode is Mode.EXCLUSIVE and split.guard is None
    if tests and head in split.outgoing and isinstance(head, Merge) and closes(head, split):
        return head
    return None


def _fold_merge(net: JunctionGraph, merge: Merge) -> None:
    [[onward]] = merge.outgoing.values()
    if onward.target is merge:
        if merge.mode is not Mode.PARALLEL:
            endless = Path(merge, net.nowhere)
            endless.append(Loop(Gateway(), TRUE, onward.block()), merge, [onward])
            net.detach(merge, merge)
            net.attach(endless, merge, net.nowhere)
    elif not merge.awaited and (path := single_path(merge.incoming)):
        net.remove(merge)
        path.extend(onward)
        net.attach(path, path.source, onward.target)


def _fold_split(net: JunctionGraph, split: Split) -> None:
    if (
        split.mode not in _ONE_TOKEN
        and net.nowhere in split.outgoing
        and not single_path(split.outgoing)
    ):
        # What follows the other branches does not wait for these, so no join may close them.
        for path in net.detach(split, net.nowhere):
            net.attach(path, split, net.exit)
    if len(split.outgoing) > 2:
        return
    if (head := loop_head(split)) and len(split.outgoing) == 2:
        _fold_loop(net, head, split)
        return
    targets = [target for target in split.outgoing if target is not net.nowhere] or [net.nowhere]
    if len(targets) > 1 or split.closer not in (None, targets[0]):
        return
    [target] = targets
    live = split.outgoing[target]
    paths = split.paths_out()
    if (len(live) > 1 and not closes(target, split)) or not form_a_block(split, paths, target):
        return
    after = Path(split, target)
    if len(live) == 1 and split.mode is Mode.EXCLUSIVE and not split.closer:
        # Only one branch goes on, so what it holds can follow the choice: checks stay a series.
        after.extend(live[0])
        paths[paths.index(live[0])] = Path(split, target, live[0].test)
    if split.closer:
        split.closer.awaited = False
    [path] = net.remove(split)
    path.append(_block(split, paths), split, paths)
    path.extend(after)
    net.attach(path, path.source, target)


def form_a_block(split: Split, paths: Sequence[Path], target: Junction) -> bool:
    """Whether a block of these paths would behave as they do, when the target closes them."""
    if split.mode is Mode.DEFERRED:
        return all(path.items for path in paths)  # each must begin with what it waits for
    if split.mode is Mode.EXCLUSIVE:
        return True
    # A block waits for all its branches, but an inclusive join does not wait for a stray token.
    early = target.mode is Mode.INCLUSIVE and any(path.can_stop for path in paths)
    return not (early or any(path.terminates for path in paths))


def _block(split: Split, paths: Sequence[Path]) -> Block:
    if split.guard:
        then, *caught = paths
        catches = (Catch(p.test.handler, p.block()) for p in caught if p.test.handler)
        return Try(split.guard, then.block(), tuple(catches))
    if split.mode is not Mode.PARALLEL:
        branches = (Branch(p.test.condition, p.block(), p.test.otherwise) for p in paths)
        return Choice(split.gateway, tuple(branches), split.ranked)
    bodies = [path.block() for path in paths]
    if not split.gateway.id:
        bodies = [body for body in bodies if body != Series()]
        if len(bodies) < 2:
            return bodies[0] if bodies else Series()
    return Parallel(split.gateway, tuple(bodies))


def _fold_loop(net: JunctionGraph, head: Merge, split: Split) -> None:
    paths = split.paths_out()
    if len(paths) != 2:
        return
    back, out = paths if paths[0].target is head else reversed(paths)
    condition = _repeat_condition(split, back.test, out.test)
    [before] = net.remove(split)
    loop = Loop(split.gateway, condition, back.block(), before.block())
    path = Path(head, out.target)
    path.append(loop, split, [back, before])
    path.extend(out)
    net.attach(path, head, out.target)


def _repeat_condition(split: Split, back: PathCondition, out: PathCondition) -> Condition | None:
    """When a loop goes round again. It ends whenever that does not hold."""
    if out.otherwise:
        return back.condition
    if back.otherwise:
        return out.condition and negation(out.condition)
    if split.ranked and back.order < out.order and out.condition == TRUE:
        return back.condition
    if any(test.condition and truth(test.condition) is not None for test in (back, out)):
        reason = "a loop has a constant test, and no default way out"
        raise NoStructureError(reason, [split.step or split.gateway])
    if back.condition is None:
        return out.condition and negation(out.condition)
    if split.ranked and out.order < back.order and out.condition:
        return conjunction([negation(out.condition), back.condition])
    return back.condition
