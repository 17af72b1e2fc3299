"""Turns an ordered list of predicates into a tree that evaluates a shared part once.

The tree picks the same rule as the list for every case. Rules that a tree learner wrote become
that tree again, a long table of keys is searched by halves, and rules with little in common stay a
flat list. The work is bounded by a multiple of the list's length.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import NamedTuple

from rulegen.plan.cells import Cells, difference, intersection, union
from rulegen.plan.partition import MISSING, Box, Partition, Region, box_of
from rulegen.plan.predicates import Predicate, joined
from rulegen.plan.steps import Arm, Branch, DecisionTree

# A rule that lies on both sides of a split is copied to both, if so many others gain by it.
_GAINERS_PER_COPY = 4
_CANDIDATES_PER_AXIS = 4
_LONG_LIST = 128  # A longer list may be halved by a test that none of its rules has.
_VISITS_PER_PART = 32  # The search for splits looks at this many rules for each part of one.


@dataclass(slots=True)
class _PendingRule:
    """Holds what is left of a rule's predicate at some node of the growing tree."""

    position: int
    parts: list[Region]  # those still to be evaluated
    box: Box  # of those parts


class _Rank(NamedTuple):
    """Orders splits. After the fewest copies, a part that all rules share comes first."""

    copies: int
    leaves_rules_out: bool
    breaks_file_order: bool
    larger_side: int


def branch(predicates: Sequence[Predicate], max_depth: int) -> DecisionTree:
    """Build a tree whose leaf is the first true predicate's position, or one past the last."""
    return _Brancher(predicates).tree(max_depth)


class _Brancher:
    def __init__(self, predicates: Sequence[Predicate]) -> None:
        self._partition = Partition(predicates)
        self._no_rule = self._copies_left = len(predicates)
        self._visits_left = _VISITS_PER_PART * sum(map(len, self._partition.conjuncts))

    def tree(self, max_depth: int) -> DecisionTree:
        conjuncts = enumerate(self._partition.conjuncts)
        rules = [_PendingRule(position, parts, box_of(parts)) for position, parts in conjuncts]
        return self._grow(rules, {}, max_depth)

    def _grow(self, rules: list[_PendingRule], known: Box, depth: int) -> DecisionTree:
        """Grow the subtree for the cases that are in the `known` cells of each axis."""
        known = dict(known)
        arms: list[Arm] = []
        misses = 0
        while rules and rules[0].parts:
            may_split = depth > 1 and len(rules) > 1 and self._visits_left > 0
            if may_split and (split := self._best_split(rules, known)):
                axis, cells = split.axis, self._known(known, split.axis)
                inside, outside = intersection(cells, split.cells), difference(cells, split.cells)
                then = self._grow(_narrowed(rules, axis, inside), known | {axis: inside}, depth - 1)
                arms.append(self._arm([split], then, known))
                rules, misses = _narrowed(rules, axis, outside), 0
            else:
                # The longer nothing is shared, the less often it pays to look.
                misses += 1
                count = max(1 + misses // 8, len(rules) * misses // 64) if may_split else None
                flat = list(takewhile(lambda rule: rule.parts, rules[:count]))
                arms += [self._arm(rule.parts, rule.position, known) for rule in flat]
                rules = rules[len(flat) :]
        otherwise = rules[0].position if rules else self._no_rule
        return Branch(tuple(arms), otherwise) if arms else otherwise

    def _known(self, known: Box, axis: int) -> Cells:
        return known[axis] if axis in known else self._partition.everything(axis)

    def _arm(self, parts: list[Region], then: DecisionTree, known: Box) -> Arm:
        """Make an arm, and take the cases that it decides out of `known` while that stays small."""
        if len(parts) > 1:
            return Arm(joined("and", [part.predicate for part in parts]), then)
        predicate, axis, cells = parts[0].predicate, parts[0].axis, parts[0].cells
        left = self._known(known, axis)
        if len(left) <= 2 * _LONG_LIST + len(cells):
            left = known[axis] = difference(left, cells)
        return Arm(predicate, then, self._partition.slots[axis] if left == MISSING else None)

    def _best_split(self, rules: list[_PendingRule], known: Box) -> Region | None:
        self._visits_left -= len(rules)
        first = rules[0].parts[0]
        if all(rule.parts and rule.parts[0] is first for rule in rules):
            return first
        testing = Counter(chain.from_iterable([rule.box for rule in rules]))
        best: tuple[_Rank, Region] | None = None
        for axis in sorted(rules[0].box, key=testing.__getitem__, reverse=True):
            # Every split on an axis copies the rules that do not test it.
            most_copies = best[0].copies if best else len(rules) // (_GAINERS_PER_COPY + 1)
            if len(rules) - testing[axis] > most_copies:
                break
            for found in self._splits(rules, axis, self._known(known, axis), most_copies):
                best = best if best and best[0] <= found[0] else found
        if not best or best[0].copies > self._copies_left:
            return None
        self._copies_left -= best[0].copies
        return best[1]

    def _splits(
        self, rules: list[_PendingRule], axis: int, known: Cells, most_copies: int
    ) -> Iterator[tuple[_Rank, Region]]:
        """Yield the worthwhile splits on an axis."""
        counts = Counter([rule.box.get(axis, known) for rule in rules])
        boxes = [(intersection(box, known), count) for box, count in counts.items()]
        candidates = parts = _likely_parts(rules, axis)
        if len(rules) > _LONG_LIST and axis >= 0:
            candidates = [*parts, *filter(None, [self._halving(rules, axis, boxes)])]
        for part in candidates:
            inside, outside = _sides(boxes, part.cells, most_copies)
            copies = len(rules) - inside - outside
            # Making the first rule pass a predicate that it does not have pays only in a long list.
            fewest = 2 if part in rules[0].parts else _GAINERS_PER_COPY
            if inside >= max(fewest, copies * _GAINERS_PER_COPY) and (outside or part in parts):
                is_later = intersection(boxes[0][0], part.cells) != boxes[0][0]
                yield _Rank(copies, outside > 0, is_later, max(inside, outside)), part

    def _halving(
        self, rules: list[_PendingRule], axis: int, boxes: list[tuple[Cells, int]]
    ) -> Region | None:
        """Make a test that the first rule passes, with about half of the others."""
        slot = self._partition.slots[axis]
        if slot.type.is_numeric:
            ends = sorted(end for box, count in boxes for end in box[-1:] * count)
            middle = ends[len(ends) // 2] if ends else 0
            return self._partition.beside(axis, middle, boxes[0][0][-1:] <= (middle,))
        if not slot.type.is_textual or 2 * len(boxes) > len(rules) or len(boxes) < _LONG_LIST // 4:
            return None  # the test repeats the keys, which pays only if each has several rules
        return self._partition.among(axis, union(box for box, _ in boxes[: len(boxes) // 2]))


def _likely_parts(rules: list[_PendingRule], axis: int) -> list[Region]:
    """Pick the first of the rules' parts on an axis, the commonest, and those in the middle."""
    parts = [part for rule in rules for part in rule.parts if part.axis == axis]
    cells = [part.cells for part in parts]
    if len(distinct := dict.fromkeys(cells)) <= 2:
        return [parts[cells.index(each)] for each in distinct]
    by_cells = dict(zip(cells, parts, strict=True))
    common = [each for each, _ in Counter(cells).most_common()[:_CANDIDATES_PER_AXIS]]
    middle = len(parts) // 2
    likely = [parts[0], *map(by_cells.__getitem__, common), *parts[middle : middle + 2]]
    return list({part.cells: part for part in likely}.values())


def _sides(boxes: list[tuple[Cells, int]], cells: Cells, most_copies: int) -> tuple[int, int]:
    """Count the rules wholly inside and wholly outside some cells, or none if too many are both."""
    inside = outside = 0
    for box, count in boxes:
        if not (shared := intersection(box, cells)):
            outside += count
        elif shared == box:
            inside += count
        elif (most_copies := most_copies - count) < 0:
            return 0, 0
    return inside, outside


def _narrowed(rules: list[_PendingRule], axis: int, cells: Cells) -> list[_PendingRule]:
    """Restrict the rules to cases in `cells`, dropping rules and parts that are then settled."""
    kept = []
    shared = _Intersections(cells)
    for rule in rules:
        position, parts, box = rule.position, rule.parts, rule.box
        if axis in box:
            if not (allowed := shared[box[axis]]):
                continue
            if allowed == cells:
                box = box.copy()
                del box[axis]
            parts = [part for part in parts if part.axis != axis or shared[part.cells] != cells]
            rule = _PendingRule(position, parts, box)
        kept.append(rule)
        if not parts:
            break
    return kept


class _Intersections(dict[Cells, Cells]):
    """Works out what each set of cells shares with a given one, once for each."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells

    def __missing__(self, other: Cells) -> Cells:
        shared = self[other] = intersection(self._cells, other)
        return shared
