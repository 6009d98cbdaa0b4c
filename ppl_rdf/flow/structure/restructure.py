"""Redrawing a net that cannot be folded, in ways that do not change its behaviour."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from ppl_rdf.flow.structure.junctions import (
    Junction,
    JunctionGraph,
    Merge,
    Path,
    PathCondition,
    Split,
)
from ppl_rdf.flow.structure.reduction import closes, form_a_block, loop_head
from ppl_rdf.model.conditions import Condition, disjunction, negation, truth
from ppl_rdf.model.steps import End, Gateway, Mode


def restructure(net: JunctionGraph) -> bool:
    """Applies the first rule that fits, wherever it fits. Rules that add blocks come last."""
    rules: Sequence[Callable[[JunctionGraph], Iterator[bool]]] = (
        _fuse_merges,
        _copy_shared_ends,
        _fuse_forks,
        _drop_implied_orderings,
        _share_joins,
        _group_closed_branches,
        _group_loop_exits,
        _group_any_branches,
    )
    return any(True in list(rule(net)) for rule in rules)


def _splits(net: JunctionGraph) -> list[Split]:
    return [junction for junction in net.junctions if isinstance(junction, Split)]


def _merges(net: JunctionGraph) -> list[Merge]:
    return [j for j in net.junctions if isinstance(j, Merge) and not j.awaited]


def _fuse_merges(net: JunctionGraph) -> Iterator[bool]:
    """Two merges of one kind, with nothing between them, are one. The exit merges too."""
    for merge in _merges(net):
        [[onward]] = merge.outgoing.values()
        target = onward.target
        mode = Mode.EXCLUSIVE if target is net.exit else isinstance(target, Merge) and target.mode
        if (
            merge.mode is mode
            and mode is not Mode.INCLUSIVE
            and not onward.items
            and target is not merge
        ):
            for path in net.remove(merge):
                net.attach(path, path.source, target)
            yield True


def _copy_shared_ends(net: JunctionGraph) -> Iterator[bool]:
    """Paths that merge only to stop the scope can each stop it themselves."""
    for merge in _merges(net):
        [[onward]] = merge.outgoing.values()
        stops = onward.target is net.nowhere and isinstance(onward.block(), End)
        if stops and merge.mode is Mode.EXCLUSIVE:
            for path in net.remove(merge):
                path.items.extend(onward.items)
                path.terminates |= onward.terminates
                net.attach(path, path.source, net.nowhere)
            yield True


def _is_fork(junction: Junction) -> bool:
    return isinstance(junction, Split) and junction.mode is Mode.PARALLEL and not junction.closer


def _fuse_forks(net: JunctionGraph) -> Iterator[bool]:
    """Two forks with nothing between them are one."""
    for fork in filter(_is_fork, _splits(net)):
        [[before]] = fork.incoming.values()
        outer = before.source
        if _is_fork(outer) and not before.items:
            paths = fork.paths_out()
            net.remove(fork)
            for path in paths:
                path.test = before.test
                net.attach(path, outer, path.target)
            yield True


def _drop_implied_orderings(net: JunctionGraph) -> Iterator[bool]:
    """A bare path from a fork to a join says nothing if a longer one joins them too."""
    bit = {j: 1 << n for n, j in enumerate(j for j in net.junctions if j.mode is Mode.PARALLEL)}
    successors = {junction: [t for t in junction.outgoing if t in bit] for junction in bit}
    try:
        last_first = list(TopologicalSorter(successors).static_order())
    except CycleError:
        return
    reach: dict[Junction, int] = {}
    for junction in last_first:
        further = 0
        for target in successors[junction]:
            further |= reach[target]
        reach[junction] = further | sum(bit[target] for target in successors[junction])
        for target in successors[junction]:
            if further & bit[target] and not any(p.items for p in junction.outgoing[target]):
                net.detach(junction, target)
                yield True


def _share_joins(net: JunctionGraph) -> Iterator[bool]:
    """Joins that wait for the same forks are one join, and then one fork."""
    twins: defaultdict[frozenset[Junction], list[Merge]] = defaultdict(list)
    for join in _merges(net):
        bare = all(_is_fork(path.source) and not path.items for path in join.paths_in())
        if join.mode is Mode.PARALLEL and bare and len(join.incoming) > 1:
            twins[frozenset(join.incoming)].append(join)
    for joins in twins.values():
        if len(joins) > 1:
            shared = Merge(Mode.PARALLEL, joins[0].step)
            fork = Split(Gateway(mode=Mode.PARALLEL), joins[0].step)
            net.junctions[shared] = net.junctions[fork] = None
            net.connect(shared, fork)
            for source in list(joins[0].incoming):
                tests = [net.detach(source, join)[0].test for join in joins]
                net.connect(source, shared, tests[0])
            for join, test in zip(joins, tests, strict=True):
                net.connect(fork, join, test)
            yield True


def _group_closed_branches(net: JunctionGraph) -> Iterator[bool]:
    """Some branches of a split have a merge to themselves."""
    for merge in _merges(net):
        if len(merge.incoming) == 1:
            [split] = merge.incoming
            if isinstance(split, Split) and closes(merge, split):
                yield _group(net, split, [merge])


def _group_loop_exits(net: JunctionGraph) -> Iterator[bool]:
    """The test of a loop has several ways back, or several ways out."""
    for split in _splits(net):
        if head := loop_head(split):
            exits = [target for target in split.outgoing if target is not head]
            yield _group(net, split, [head]) or _group(net, split, exits)


def _group_any_branches(net: JunctionGraph) -> Iterator[bool]:
    for split in _splits(net):
        for target in list(split.outgoing):
            if closes(target, split):
                yield _group(net, split, [target])


def _group(net: JunctionGraph, split: Split, targets: Sequence[Junction]) -> bool:
    """Gives the paths to some targets a split of their own, if they can have one."""
    paths = [path for target in targets for path in split.outgoing[target]]
    paths.sort(key=lambda path: path.test.order)
    if len(paths) < 2 or len(targets) == len(split.outgoing) or split.guard:
        return False
    if split.mode is Mode.PARALLEL and form_a_block(split, paths, targets[0]):
        test = paths[0].test
    elif split.mode is Mode.EXCLUSIVE and _can_be_tested_together(split, paths):
        grouped = set(paths)
        others = [path for path in split.paths_out() if path not in grouped]
        test = PathCondition(paths[0].test.order, _any_taken(paths, others))
        if split.ranked:  # one of the tests has held, so the last need not be repeated
            paths[-1].test = PathCondition(paths[-1].test.order, otherwise=True)
    else:
        return False
    inner = Split(Gateway(mode=split.gateway.mode), split.step, ranked=split.ranked)
    net.junctions[inner] = None
    for target in targets:
        for path in net.detach(split, target):
            net.attach(path, inner, target)
    net.connect(split, inner, test)
    return True


def _can_be_tested_together(split: Split, paths: Sequence[Path]) -> bool:
    """Not if a constant test overrules others, or another test is ranked among these."""
    siblings = split.paths_out()
    if any(path.test.condition and truth(path.test.condition) is not None for path in siblings):
        return False
    return not split.ranked or siblings.index(paths[-1]) - siblings.index(paths[0]) < len(paths)


def _any_taken(paths: Sequence[Path], others: Sequence[Path]) -> Condition | None:
    """When one of some exclusive paths is taken, if their tests tell."""
    tests = [path.test.condition for path in paths if not path.test.otherwise]
    if len(tests) < len(paths):
        rest = _either([path.test.condition for path in others])
        tests.append(rest and negation(rest))
    return _either(tests)


def _either(tests: Sequence[Condition | None]) -> Condition | None:
    known = [test for test in tests if test is not None]
    return disjunction(known) if len(known) == len(tests) else None
