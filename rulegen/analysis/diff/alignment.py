"""Pairs the rules of two versions of a `sum` or `all`, so that those that are alike cancel."""

from collections.abc import Callable, Hashable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from rulegen.model.statements import Decision
from rulegen.solver.circuit import TRUE, Lit
from rulegen.solver.encoding import Encoding
from rulegen.solver.solver import Solver
from rulegen.solver.symbolic import Symbolic, constant


class ShareEdit(NamedTuple):
    """Pairs an old rule with a new one. `differs` is true wherever that changes the outcome."""

    old: str | None
    new: str | None
    differs: Lit


class _RuleShare(NamedTuple):
    """Holds, for the solver, when a rule of a `sum` or `all` fires and what it adds."""

    id: str
    label: str | None
    fires: Lit
    value: Symbolic

    @property
    def key(self) -> Hashable:
        return frozenset(self.value.options.items())


_Pair = tuple[_RuleShare | None, _RuleShare | None]


def share_edits(
    solver: Solver, before: Encoding, after: Encoding, old: Decision, new: Decision
) -> list[ShareEdit]:
    """List the edited rules. If no edit's `differs` can be true, the versions are equivalent."""
    circuit, same, is_text = solver.circuit, solver.symbolic.same, old.policy == "all"
    nothing = constant(None if is_text else 0.0)
    has_outcome = circuit.any([before.outcome(old.name).present, after.outcome(new.name).present])
    shares = _shares(before, old), _shares(after, new)

    def may_differ(was: list[_RuleShare], now: list[_RuleShare]) -> Lit:
        one, other = (before.subtotal([s.value for s in side], is_text) for side in (was, now))
        return -same(one, other) if one and other else TRUE

    edits, is_changed = [], may_differ(*shares) if is_text else TRUE
    for was, now in _changed_runs(*shares) if is_text else [_without_common(*shares)]:
        # Several edits may undo each other, as when a rule is split in two.
        matters = [has_outcome, is_changed, may_differ(was, now)]
        for pair in zip_longest(was, now) if is_text else _likeliest_pairs(was, now):
            differs = -same(*(share.value if share else nothing for share in pair))
            old_id, new_id = (share.id if share else None for share in pair)
            edits.append(ShareEdit(old_id, new_id, circuit.all([differs, *matters])))
    return edits


def _shares(encoding: Encoding, decision: Decision) -> list[_RuleShare]:
    labels = (rule.label for rule in decision.rules)
    fires, values = encoding.fires[decision.name], encoding.shares[decision.name]
    return list(map(_RuleShare, decision.rule_ids, labels, fires, values))


def _changed_runs(
    was: list[_RuleShare], now: list[_RuleShare]
) -> Iterator[tuple[list[_RuleShare], ...]]:
    """Yield the runs of rules that differ, since in an `all` the order counts."""
    matcher = SequenceMatcher(None, [s.key for s in was], [s.key for s in now], autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield was[start:end], now[new_start:new_end]


def _without_common(was: list[_RuleShare], now: list[_RuleShare]) -> tuple[list[_RuleShare], ...]:
    was, now = list(was), list(now)
    _take_pairs(was, now, lambda share: share.key)
    return was, now


def _likeliest_pairs(was: list[_RuleShare], now: list[_RuleShare]) -> list[_Pair]:
    """Pair rules by their label, then by their condition, and then by their amount."""
    was, now = list(was), list(now)
    pairs = _take_pairs(was, now, lambda share: share.label or object())
    pairs += _take_pairs(was, now, lambda share: share.fires)
    pairs += _take_pairs(was, now, lambda share: frozenset(share.value.options))
    return [*pairs, *((share, None) for share in was), *((None, share) for share in now)]


def _take_pairs(
    was: list[_RuleShare], now: list[_RuleShare], key: Callable[[_RuleShare], Hashable]
) -> list[_Pair]:
    """Remove from both lists the rules that have the same key, and give them in pairs."""
    waiting: dict[Hashable, list[_RuleShare]] = {}
    for share in now:
        waiting.setdefault(key(share), []).append(share)
    pairs = [(share, alike.pop(0)) for share in was if (alike := waiting.get(key(share)))]
    taken = {id(share) for pair in pairs for share in pair}
    was[:], now[:] = ([share for share in side if id(share) not in taken] for side in (was, now))
    return list(pairs)
