"""Works out what a file's `measured` lines show about the rows that its rules have seen."""

from collections.abc import Iterable

from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Definition, Fitted, Holdout, defines


def holdout_of(definition: Fitted) -> Holdout | None:
    return definition.measured.holdout if definition.measured else None


def weight_of(definition: Fitted) -> str | None:
    return definition.measured.weight if definition.measured else None


def unlabelled_of(definition: Fitted | None) -> tuple[str, ...]:
    return definition.measured.unlabelled if definition and definition.measured else ()


def holdouts_in(book: RuleBook) -> list[Holdout]:
    return [h for s in book.statements if isinstance(s, Fitted) and (h := holdout_of(s))]


def fitted_for(book: RuleBook, definition: Definition) -> list[Fitted]:
    """List the definition and all that it reads, as far as they may have been fitted to rows."""
    needed = book.needed_for([defines(definition)[0].name])
    return [each for each in needed if isinstance(each, Fitted) and not _is_by_hand(each)]


def never_saw(definitions: Iterable[Fitted], holdout: Holdout) -> bool:
    """Tell whether each definition records that it set aside all the rows that `holdout` draws."""
    return all(
        own is not None
        and not own.is_seen
        and own.share >= holdout.share
        and (own.columns, own.repeats) == (holdout.columns, holdout.repeats)
        and own.condition == holdout.condition
        for own in map(holdout_of, definitions)
    )


def _is_by_hand(definition: Fitted) -> bool:
    """Tell whether a decision shows no sign of having been counted on a table."""
    if not isinstance(definition, Decision):
        return False
    return not definition.measured and not any(rule.evidence for rule in definition.rules)
