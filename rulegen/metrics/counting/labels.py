"""Matches labels and groups, which are counted as they are spelled, with what they stand for."""

from collections.abc import Mapping
from dataclasses import replace

from rulegen.metrics.counting.counts import Counts, Group, Key, merged, require_few_groups, summed
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.reading import Reading
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision
from rulegen.model.text import BLANK_WORDS, SEPARATOR, fold, trim
from rulegen.model.types import TEXT, Type, Value
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import counted, listing
from rulegen.support.options import mention

AS_SPELLED = Type("text", exact=True)


def label_type(decision: Decision) -> Type:
    """Give the type as which a decision's labels are read."""
    return AS_SPELLED if decision.policy == "all" else decision.type


def group_names(rows: Mapping[Value, float], book: RuleBook, sample: Sample) -> dict[Value, Value]:
    """Name each group: a month as `2024-01`, and text in its most frequent letter case."""
    names: dict[Value, Value] = {}
    commonest: dict[str, str] = {}
    declared = book.type_of(str(sample.by)) or TEXT
    for group in sorted(rows, key=lambda group: (-rows[group], str(group))):
        if isinstance(group, str):
            names[group] = commonest.setdefault(declared.key(group), group)
        elif sample.is_monthly and isinstance(group, float):
            names[group] = "{:04}-{:02}".format(*divmod(int(group), 100))
        else:
            names[group] = group
    require_few_groups(len(set(names.values()) - {None}))
    return names


def as_shown(counts: Counts, book: RuleBook, decision: Decision, sample: Sample) -> Counts:
    """Spell the labels as the decision lists them, and name the groups."""
    counts = _with_listed_labels(counts, decision, sample)
    return counts if sample.by is None else with_named_groups(counts, book, sample)


def with_named_groups(counts: Counts, book: RuleBook, sample: Sample) -> Counts:
    names = group_names(summed((g.by, t.rows) for g, t in counts.groups.items()), book, sample)
    return counts.regrouped(lambda group: group._replace(by=names[group.by]))


def items_in(text: Value) -> list[str]:
    """List the outcomes that the text of an `all` joins."""
    pieces = text.split(SEPARATOR.strip()) if isinstance(text, str) else ()
    return list(filter(None, map(trim, pieces)))


def _with_listed_labels(counts: Counts, decision: Decision, sample: Sample) -> Counts:
    """Spell each label as the decision lists it. One that it does not list is an error."""
    if decision.policy == "all":
        return _with_agreement(counts, decision, sample)
    if decision.type.kind != "listed":
        return counts
    rows: dict[Value, float]
    rows = summed((g.label, t.rows) for g, t in counts.groups.items() if g.label is not None)
    spelled = _spellings(rows, decision, sample)

    def respelled(group: Group) -> Group:
        return group._replace(label=spelled.get(group.label))

    return replace(
        counts.regrouped(respelled),
        fired=merged((respelled(group), tally) for group, tally in counts.fired.items()),
        missing_by_label=summed(
            ((input, spelled.get(label)), w)
            for (input, label), w in counts.missing_by_label.items()
        ),
    )


def _with_agreement(counts: Counts, decision: Decision, sample: Sample) -> Counts:
    """Compare the outcomes of an `all` with its labels as sets. A blank label is the empty set."""
    groups, type = counts.groups.items(), decision.type
    rows = summed((item, tally.rows) for group, tally in groups for item in items_in(group.label))
    spelled = (
        _spellings(rows, decision, sample) if type.values else dict(zip(rows, rows, strict=True))
    )

    def compared(group: Group) -> Group:
        given, wanted = (
            {type.key(str(spelled.get(item, item))) for item in items_in(text)}
            for text in (group.outcome, group.label)
        )
        outcome = (group.outcome or "") if sample.is_broken_down else True
        label = outcome if given == wanted else False
        return group._replace(outcome=outcome, label=label if spelled else None)

    return counts.regrouped(compared)


def _spellings(rows: Mapping[Key, float], decision: Decision, sample: Sample) -> dict[Key, Value]:
    type = decision.type
    reading = Reading(type, unlabelled_of(decision))
    spelled: dict[Key, Value] = {label: reading.listed(str(label)) for label in rows}
    # Among classes that are numbers, `NA` is a blank, as it was when they were learned.
    blank_words = BLANK_WORDS if all(map(_is_number, type.values)) else ()
    unknown = [k for k in rows if spelled[k] is None and fold(str(k)) not in blank_words]
    unknown = [label for label in unknown if not reading.is_blank(label)]
    is_unrelated = unknown and not any(spelled.values())
    if is_unrelated and sample.event is not None and sample.label is None:
        return {}  # The column only shares the decision's name.
    if unknown:
        unknown.sort(key=lambda label: (-rows[label], str(label)))
        named = listing((f"`{label}` ({counted(rows[label], 'row')})" for label in unknown), 5)
        message = f"`{decision.name}` does not list the label{'s' * (len(unknown) > 1)} {named}"
        help = f"it lists {listing(f'`{value}`' for value in type.values)}"
        if close := nearest(str(unknown[0]), type.values):
            help = f"is `{unknown[0]}` a spelling of `{close}`? {help}"
        help += "; correct the labels, or add them to the `decide` line"
        if is_unrelated:
            help += f"; to judge it by what happened, name that with {mention('event')} instead"
        raise RulegenError(message, help, sample.source)
    return spelled


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()
