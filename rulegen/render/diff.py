"""Puts what an edit changes into text and JSON."""

from collections.abc import Iterator
from typing import Any

from rulegen.analysis.diff.changes import Change, Changes, Difference, Effect, Move
from rulegen.language.cases import ARROW, print_values, spell_case_value
from rulegen.metrics.figures.accuracy import Accuracy
from rulegen.model.types import Value
from rulegen.render.wording import (
    NO_RULE,
    describe_amounts,
    describe_edit,
    describe_redeclared,
    describe_sample,
)
from rulegen.support.formatting import amount, counted, decimal, listing, percent, points, table
from rulegen.support.rounding import without_rounding_error

_MOST_MOVES_SHOWN = 30
_SAME = "equivalent; every case gets the same outcome"
_SAME_IF_VALID = "every case that is valid in both files gets the same outcome"


class DifferenceView(Difference):
    def __repr__(self) -> str:
        parts = [f"{name}: only the old file decides this" for name in self.removed]
        parts += (f"{name}: only the new file decides this" for name in self.added)
        parts += (f"{name}: this input has changed its type" for name in self.retyped)
        parts += (f"{each.input}: {describe_redeclared(each)}" for each in self.redeclared)
        same = _SAME_IF_VALID if self.redeclared else _SAME
        parts += (text for pair in self.changes.items() for text in _changes_text(*pair, same))
        parts += (text for pair in self.effects.items() for text in _effect_text(*pair))
        return "\n\n".join(parts)

    def to_dict(self) -> dict[str, Any]:
        decisions = {name: _changes_json(changes) for name, changes in self.changes.items()}
        for name, effect in self.effects.items():
            decisions[name] |= _effect_json(effect)
        lists = {"added": self.added, "removed": self.removed, "retyped": self.retyped}
        inputs = {"redeclared": [each._asdict() for each in self.redeclared]}
        return {"equivalent": self.equivalent, **lists, **inputs, "decisions": decisions}


def _changes_text(decision: str, changes: Changes, same: str) -> Iterator[str]:
    if changes.kinds:
        least = "" if changes.is_complete and not changes.undecided else "at least "
        yield (
            f"{decision}: the outcome changes for "
            f"{least}{counted(len(changes.kinds), 'kind')} of case"
        )
        yield from map(_change_text, changes.kinds)
    elif not changes.undecided:
        yield f"{decision}: {same}"
    if changes.undecided:
        rules = listing(id or NO_RULE for id in changes.undecided)
        yield (
            f"{decision}: not decided for the cases that went to {rules}: no "
            f"{'other ' * bool(changes.kinds)}change was found, and a proof is beyond the solver"
        )


def _change_text(change: Change) -> str:
    old, new, example, is_listed, edits = change
    unlisted = "" if is_listed else "  (with a value that is not listed)"
    lines = [_move_text(old.outcome, new.outcome), f"  example: {print_values(example)}{unlisted}"]
    lines += [f"  was: {old.text}", f"  now: {new.text}"]
    return "\n".join([*lines, *(f"  because {describe_edit(*edit)}" for edit in edits)])


def _changes_json(changes: Changes) -> dict[str, Any]:
    kinds = [
        {"old": old._asdict(), "new": new._asdict(), "example": example, "listed": is_listed}
        | {"edits": [edit._asdict() for edit in edits]}
        for old, new, example, is_listed, edits in changes.kinds
    ]
    extent = {"complete": changes.is_complete, "undecided": list(changes.undecided)}
    return {"equivalent": changes.equivalent, "kinds": kinds, **extent}


def _effect_text(decision: str, effect: Effect) -> Iterator[str]:
    rows, share = describe_sample(effect.sample, effect.rows), percent(effect.moved / effect.rows)
    lines = [f"{decision}: the outcome changes for {effect.moved:,} of {rows} ({share})"]
    if len(effect.by_outcome) < len(effect.moves) and not any(m.varies for m in effect.moves):
        totals = sorted(effect.by_outcome.items(), key=lambda total: -total[1])
        lines += (f"  {_move_text(*pair)}: {n:,}" for pair, n in totals[:_MOST_MOVES_SHOWN])
    yield "\n".join(lines)
    if effect.amounts and effect.moves:
        yield table((), describe_amounts(effect.amounts))
    if effect.moves:
        yield _moves_table(effect.moves)
    if effect.old and effect.new:
        yield _accuracy_table(effect.old, effect.new)
    if effect.aucs:
        was, now = effect.aucs
        figures = decimal(was, 3), decimal(now, 3), f"{now - was:+z.3f}"
        yield table(["", "old", "new", "change"], [["AUC", *figures]])


def _effect_json(effect: Effect) -> dict[str, Any]:
    found: dict[str, Any] = {"rows": effect.rows, "moved": effect.moved}
    found |= {"weight": effect.sample.weight, "held_out": effect.sample.is_held_out}
    found["moves"] = [move._asdict() for move in effect.moves]
    for name in ("accuracy", "balanced_accuracy", "mean_absolute_error"):
        old, new = getattr(effect.old, name, None), getattr(effect.new, name, None)
        found[name] = None if old is None and new is None else {"old": old, "new": new}
    found["auc"] = effect.aucs and dict(zip(("old", "new"), effect.aucs, strict=True))
    found["amounts"] = None
    if amounts := effect.amounts:
        apart = {"gained": amounts.gained._asdict(), "lost": amounts.lost._asdict()}
        found["amounts"] = amounts._asdict() | apart
    return found


def _moves_table(moves: tuple[Move, ...]) -> str:
    def on_paper(value: Value) -> Value:
        return without_rounding_error(value) if isinstance(value, float) else value

    header = ["outcome", "old rule", "new rule", "rows"]
    header += ["cases"] * any(move.cases != move.rows for move in moves)
    rows = (
        (
            _move_text(on_paper(old), on_paper(new)) + " and others" * varies,
            was or "none",
            now or "none",
            f"{n:,}",
            amount(cases),
        )
        for old, new, was, now, n, cases, varies in moves[:_MOST_MOVES_SHOWN]
    )
    text = table(header, (row[: len(header)] for row in rows), "<<<")
    if rest := moves[_MOST_MOVES_SHOWN:]:
        others = counted(sum(move.rows for move in rest), "row")
        text += f"\nand {others} by {counted(len(rest), 'other pair')} of rules"
    return text


def _accuracy_table(old: Accuracy, new: Accuracy) -> str:
    shares = [("accuracy", old.accuracy, new.accuracy)]
    shares.append(("balanced accuracy", old.balanced_accuracy, new.balanced_accuracy))
    rows = [
        [name, percent(was), percent(now), points(now - was)]
        for name, was, now in shares
        if was is not None and now is not None
    ]
    right = new.right - old.right
    rows.append(
        ["cases right", amount(old.right), amount(new.right), "+" * (right >= 0) + amount(right)]
    )
    was, now = old.mean_absolute_error, new.mean_absolute_error
    if was is not None and now is not None:
        rows.append(["mean absolute error", f"{was:.6g}", f"{now:.6g}", f"{now - was:+.6g}"])
    return table(["", "old", "new", "change"], rows)


def _move_text(old: Value, new: Value) -> str:
    return f" {ARROW} ".join("missing" if v is None else spell_case_value(v) for v in (old, new))
