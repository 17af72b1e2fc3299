"""Words the notes on learned rules: why there are none, and any leak or proxy in them."""

from collections.abc import Iterator

from rulegen.learning.data.examples import Attribute, Learned
from rulegen.learning.fit.result import Fit
from rulegen.learning.leaks import amount_leaks
from rulegen.learning.protected import proxies
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import label_of, written_else
from rulegen.learning.writing.scorecard import bands_alone, points_of
from rulegen.model.statements import Input, reads
from rulegen.render.wording import leak_note, leak_notes
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    names_of,
)
from rulegen.support.notes import Note
from rulegen.support.options import mention

_LEADING = 0.1  # A scorecard's attributes of this importance are checked for leaks.
_MANY_COPIES = 0.2  # as a share of the rows


def learning_notes(task: Task, final: Fit) -> Iterator[Note]:
    """Say why there are no rules, or none for some class, and what to try."""
    metrics, examples, learned, copies = final
    name, options, classes = task.decision.name, task.options, len(task.examples.classes)
    kept = [rule for rule in task.decision.rules if rule.condition is not None]
    has_own_reason = task.points or (task.budget and learned.notes)
    if kept and examples.attributes and not learned.rules and not has_own_reason:
        again = f"; {mention('relearn', True)} replaces the learned ones" * any(
            rule.is_learned for rule in kept
        )
        yield Note("no rules", f"no rule was found for the rows that the file's rules leave{again}")
    elif not learned.rules and options.min_cases and options.min_cases > metrics.cases / 2:
        least = mention("min_cases", options.min_cases)
        yield Note(
            "no rules", f"{least} leaves no room for a rule in {amount(metrics.cases)} cases"
        )
    else:
        yield from learned.notes
    if options.rank and classes > 2:
        yield Note(
            "option unused",
            f"{mention('rank')} changed nothing: a score needs two classes, and `{name}` has "
            f"{classes}; rank by a column that says whether a row has the class you want",
        )
    if classes == 1:
        only = "the same" if examples.amounts is not None else f"`{examples.classes[0]}`"
        yield Note("no rules", f"`{name}` is {only} in every row, so there is nothing to learn")
    elif not task.examples.attributes:
        yield Note("no rules", "no column is left for rules to test")
    elif not examples.attributes:
        yield Note(
            "no rules", "the rules that are there decide every row, so there is nothing to add"
        )
    elif isinstance(learned, Learned) and not task.budget:
        yield from _class_notes(task, final, learned)
    elif task.points and learned.rules:
        yield from _scorecard_notes(task, final)
    if copies > _MANY_COPIES * metrics.rows:
        yield Note(
            "copied rows",
            f"{counted(copies, 'row')} only repeat others, so they add weight but no evidence",
        )
    yield from leak_notes(metrics)
    needed = metrics.book.needed_for([name])
    read = {str(each) for statement in needed for each in reads(statement)}
    tested = [each for each in task.examples.attributes if str(each.name) in read]
    if task.examples.amounts is not None:
        inputs = [
            each for each in tested if isinstance(metrics.book.definition(each.name.name), Input)
        ]
        yield from (leak_note(leak, name) for leak in amount_leaks(inputs, task.examples.amounts))
    yield from _proxy_notes(task, read, tested)


def _proxy_notes(task: Task, read: set[str], tested: list[Attribute]) -> Iterator[Note]:
    """Name what lets a protected column in: a rule of the file's own, or a stand-in."""
    for column in task.protected:
        if (name := str(column.attribute.name)) in read:
            message = f"`{name}` is protected, but rules that were already in the file read it"
            yield Note("protected column read", message)
        for proxy in proxies(column.attribute, tested):
            yield Note(
                "proxy",
                f"`{proxy.attribute}`, which the rules test, stands in for the protected `{name}` "
                f"(correlation {decimal(proxy.correlation)}); "
                f"{mention('ignore', proxy.attribute)} leaves it out",
            )


def _scorecard_notes(task: Task, final: Fit) -> Iterator[Note]:
    """Say if a leading attribute may be a leak, or if no band of the total gives some class."""
    book, decision = final.metrics.book, final.metrics.decision
    for name, share in (final.importances or {}).items():
        if share >= _LEADING and (points := points_of(book, decision.name)):
            alone = bands_alone(book, points, decision, name)
            yield from leak_notes(task.metrics(alone, task.training_rows))
    given = set(map(label_of, decision.rules))
    for label in set(final.examples.classes) - given:
        remedies = [mention("balance", True)] * (not task.options.balance)
        yield Note(
            "class without a rule",
            f"no band of the total gives `{label}`, which is the rarer class in each, though the "
            f"points still rank the cases; to give it, edit the bands or try "
            f"{' or '.join([*remedies, mention('cost', {label: 5})])}",
        )


def _class_notes(task: Task, final: Fit, learned: Learned) -> Iterator[Note]:
    """Say if the written `else` gives the wrong class, or if no rule gives some class."""
    options, classes, decision = task.options, len(task.examples.classes), final.metrics.decision
    last = written_else(decision)
    assert last is not None
    default = final.examples.classes[learned.default]
    given = set(map(label_of, decision.rules))
    absent = [label for label in final.examples.classes if label not in given]
    if not learned.rules and default != label_of(last):
        yield Note(
            "no rules",
            f"no rule was added, but most rows that reach `else` are `{default}`: "
            f"change it, or drop it with {mention('relearn', True)}",
        )
    elif absent and not learned.notes and not options.rank:
        remedies = [mention("balance", True)] * (not options.balance)
        remedies += [mention("cost", {absent[0]: 5})] + [mention("rank", True)] * (classes == 2)
        yield Note(
            "class without a rule",
            f"no rule gives {names_of(absent)}, because no group of rows was found where "
            f"{'that' if len(absent) == 1 else 'one of those'} is clearly the commonest class; "
            f"try {' or '.join(remedies)}",
        )
