"""Puts what an edit changes into text and JSON."""

from collections.abc import Iterator
from typing import Any

from rulegen.analysis.diff.changes import Change, Changes, Difference, Effect, Move
from rulegen.language.cases import print_values
from rulegen.metrics.figures.accuracy import Accuracy
from rulegen.model.types import Value
from rulegen.render.diff.swaps import (
    change_rows,
    group_change_table,
    overall_json,
    swap_tables,
    swaps_json,
)
from rulegen.render.measure.totals import all_columns, totals_json
from rulegen.render.wording import (
    NO_RULE,
    describe_amounts,
    describe_edit,
    describe_move,
    describe_redeclared,
    describe_sample,
)
from rulegen.support.formatting import amount, counted, decimal, listing, percent, points, table
from rulegen.support.notes import Note
from rulegen.support.options import mention
from rulegen.support.rounding import without_rounding_error

_MOST_MOVES_SHOWN = 30
_SAME = "equivalent; every case gets the same outcome"
_SAME_IF_VALID = "every case that is valid in both files gets the same outcome"


class DifferenceView(Difference):
    """Prints as `diff` does."""

    def __repr__(self) -> str:
        removed, added = _unmatched(self)
        parts = [f"{name}: only the old file decides this" for name in removed]
        parts += (f"{name}: only the new file decides this" for name in added)
        parts += (
            f"{new}: compared with {old} in the old file" for new, old in self.renamed.items()
        )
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
        last = list(self.effects.values())[-1:]
        overall = overall_json(last[0]) if last and last[0].is_broken_down else {}
        found = {"equivalent": self.equivalent, **lists, "renamed": self.renamed, **inputs}
        return found | overall | {"decisions": decisions}


def difference_notes(result: Difference) -> Iterator[Note]:
    """Say how to compare the decisions that found no partner, and what the figures leave out."""
    removed, added = _unmatched(result)
    if removed and added:
        example = mention("match", f"{removed[-1]}={added[-1]}")
        yield Note("not compared", f"to compare two decisions with different names, add {example}")
    for effect in list(result.effects.values())[-1:]:
        if effect.metrics and effect.sample.is_broken_down:
            from rulegen.render.measure.groups import group_notes
            from rulegen.render.measure.notes import blank_notes

            yield from blank_notes(effect.metrics[1])
            yield from group_notes(effect.metrics[1])


def _unmatched(result: Difference) -> tuple[list[str], list[str]]:
    """Name the old decisions, and the new ones, that are compared with none."""
    removed = [name for name in result.removed if name not in result.renamed.values()]
    return removed, [name for name in result.added if name not in result.renamed]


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
    lines = [
        describe_move(old.outcome, new.outcome),
        f"  example: {print_values(example)}{unlisted}",
    ]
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
    rows, share = describe_sample(effect.sample, effect.rows), percent(effect.moving.share)
    share += " of the weight" * bool(effect.sample.weight)
    lines = [f"{decision}: the outcome changes for {effect.moved:,} of {rows} ({share})"]
    is_listed = not any(move.varies for move in effect.moves)
    if len(effect.swaps) < len(effect.moves) and is_listed and not effect.is_broken_down:
        swaps = list(effect.swaps.items())[:_MOST_MOVES_SHOWN]
        unit = " cases" * bool(effect.sample.weight)
        lines += (f"  {describe_move(*pair)}: {amount(each.cases)}{unit}" for pair, each in swaps)
    yield "\n".join(lines)
    if effect.sample.is_broken_down and not effect.moves:
        return
    if effect.is_broken_down and effect.moves:
        yield from swap_tables(effect)
    if effect.amounts and effect.moves:
        yield table((), describe_amounts(effect.amounts))
    if effect.moves:
        yield _moves_table(effect)
    if effect.by_group:
        yield group_change_table(effect)
    changes = []
    if effect.metrics and effect.old and effect.new:
        if not all(each.is_estimate for each in effect.metrics):
            changes += _accuracy_rows(effect.old, effect.new)
        changes += _error_rows(effect.old, effect.new, effect.r2s)
    if changes := [*changes, *change_rows(effect)]:
        yield table(["", "old", "new", "change"], changes)


def _effect_json(effect: Effect) -> dict[str, Any]:
    found: dict[str, Any] = {"rows": effect.rows, "moved": effect.moved}
    found |= {"weight": effect.sample.weight, "held_out": effect.sample.is_held_out}
    found["moves"] = [_move_json(move) for move in effect.moves]
    for name in ("accuracy", "balanced_accuracy", "mean_absolute_error"):
        old, new = getattr(effect.old, name, None), getattr(effect.new, name, None)
        found[name] = None if old is None and new is None else {"old": old, "new": new}
    found["r2"] = effect.r2s and dict(zip(("old", "new"), effect.r2s, strict=True))
    found |= swaps_json(effect)
    found["amounts"] = None
    if amounts := effect.amounts:
        apart = {"gained": amounts.gained._asdict(), "lost": amounts.lost._asdict()}
        found["amounts"] = amounts._asdict() | apart
    return found


def _move_json(move: Move) -> dict[str, Any]:
    own = {key: value for key, value in move._asdict().items() if key != "totals"}
    return own | totals_json(move.totals, "mean")


def _moves_table(effect: Effect) -> str:
    def on_paper(value: Value) -> Value:
        return without_rounding_error(value) if isinstance(value, float) else value

    moves, columns = effect.moves, all_columns(effect.overall)
    del columns["share"]
    if all(move.cases == move.rows for move in moves):
        del columns["cases"]
    rows = (
        (
            describe_move(on_paper(old), on_paper(new)) + " and others" * varies,
            was or "none",
            now or "none",
            f"{totals.rows:,}",
            *(cell(totals) for cell in columns.values()),
        )
        for old, new, was, now, _, _, varies, totals in moves[:_MOST_MOVES_SHOWN]
    )
    text = table(["outcome", "old rule", "new rule", "rows", *map(str.strip, columns)], rows, "<<<")
    if rest := moves[_MOST_MOVES_SHOWN:]:
        others = counted(sum(move.rows for move in rest), "row")
        text += f"\nand {others} by {counted(len(rest), 'other pair')} of rules"
    return text


def _accuracy_rows(old: Accuracy, new: Accuracy) -> list[list[str]]:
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
    return rows


def _error_rows(old: Accuracy, new: Accuracy, r2s: tuple[float, float] | None) -> list[list[str]]:
    rows = [["R²", *(decimal(r2, 3) for r2 in r2s), f"{r2s[1] - r2s[0]:+z.3f}"]] if r2s else []
    was, now = old.mean_absolute_error, new.mean_absolute_error
    if was is not None and now is not None:
        rows.append(["mean absolute error", f"{was:.6g}", f"{now:.6g}", f"{now - was:+.6g}"])
    return rows
