"""Makes a table, the options and any rule file to add to ready for learning."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rulegen.language.parser import parse
from rulegen.language.printer import print_book
from rulegen.language.syntax.lexer import names_mentioned
from rulegen.learning.data.columns import usable_columns
from rulegen.learning.data.encoding import attribute_of, is_constant, ranks_of, with_hour
from rulegen.learning.data.examples import Attribute, Categorical, Examples
from rulegen.learning.data.sampling import cases_of, repeats_in, shared_by_copies
from rulegen.learning.data.target import find_class, rarest_first, read_target
from rulegen.learning.options import LearnOptions
from rulegen.learning.writing.rules import without_learned
from rulegen.metrics.counting.memory import count
from rulegen.metrics.decision import Metrics
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.edit import insert
from rulegen.model.expressions import Name
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Holdout, Input
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN, Type, listed
from rulegen.plan.lower import lower
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.holdout import Draw, earlier_draws, new_draw, require_some
from rulegen.tables.invalid import valid_rows
from rulegen.tables.names import find, split
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights
from rulegen.targets.numpy.evaluate import Evaluation, evaluate


@dataclass(frozen=True)
class Task:
    """Says what to learn. `book` declares the inputs, and `decision` has the rules that stay."""

    book: RuleBook
    decision: Decision
    examples: Examples
    columns: Mapping[str, Column]
    held_out: Mask
    holdout: Holdout | None
    sample: Sample
    options: LearnOptions

    @property
    def source(self) -> str:
        return self.sample.source

    def evaluate(self, book: RuleBook, rows: Indices) -> Evaluation:
        """Run a book that was learned for this task on some of its rows."""
        plan = lower(book, [self.decision.name])
        taken = slice(None) if len(rows) == len(self.held_out) else rows
        columns = {needed.name: self.columns[needed.name][taken] for needed in plan.inputs}
        return evaluate(plan, columns, len(rows))

    def metrics(self, book: RuleBook, rows: Indices) -> Metrics:
        decision, examples = self.decision_in(book), self.examples
        labels: Column = Texts(examples.labels[rows], examples.classes)
        if decision.type == BOOLEAN:
            labels = np.array([c == "true" for c in examples.classes], float)[examples.labels[rows]]
        counts = count(self.evaluate(book, rows), decision, labels, examples.weights[rows])
        return Metrics(book, decision, counts, self.sample)

    def decision_in(self, book: RuleBook) -> Decision:
        return next(each for each in book.decisions if each.name == self.decision.name)


def prepare(table: Table, book: RuleBook, options: LearnOptions) -> Task:
    target = None if options.target is None else str(options.target)  # pandas may number columns
    ignored = {name_key(str(find(name, table, book))) for name in split(options.ignore, table)}
    categorical = [table.require(name) for name in split(options.categorical, table)]
    if options.weight is None:
        weight = _recorded_weight(table, book, target, ignored)
    else:
        weight = table.require(options.weight)
    column = _target_column(table, target, weight, ignored)
    existing = _existing_decision(book, column, options.relearn)

    read = book.inputs_for([column]) if existing else []
    checked = [i for i in book.inputs if i in read or name_key(i.name) not in ignored]
    valid = valid_rows(table, (i for i in checked if table.find(i.name)), ", and left out")
    if not valid.any():
        raise RulegenError("there is nothing to learn from: no row is valid", place=table.source)
    table = table if valid.all() else table.take(valid)
    classes = read_target(table, column, existing, column in categorical)
    weights = read_weights(table, weight)
    kept = _rows_that_count(table, classes, weights)
    if not kept.all():
        table, weights = table.take(kept), weights[kept]
        classes = read_target(table, column, existing, insisted=True)
    labels, names = classes.codes.astype(np.intp), tuple(map(str, classes.levels))
    order = rarest_first(names, labels, weights)
    decision = _decision(column, order, existing, options, classes.name.type)

    others = [n for n in table.names if n not in (column, weight) and name_key(n) not in ignored]
    _require_names([*others, column], table)
    usable = usable_columns(table, others, book, categorical)
    inputs = [table.declared(_input(attribute.name, book)) for attribute, _ in usable]
    book = _declaring(book, inputs, decision)
    columns = {attribute.name.name: cells for attribute, cells in usable}
    wanted = _derived_candidates(book, table, decision, ignored)
    for needed in book.inputs_for([decision.name, *(name.name for name in wanted)]):
        if needed.name not in columns:
            columns[needed.name] = table.input(needed)
            book = insert(book, table.declared(needed))
    # On a tie the earlier attribute wins, and someone chose the derived ones on purpose.
    attributes = tuple(
        each
        for attribute, cells in (*_derive(book, wanted, columns, len(table)), *usable)
        for each in _with_ranks(attribute, cells)
    )
    attributes = tuple(each for attribute in attributes for each in with_hour(attribute))
    examples = Examples(attributes, labels, names, weights, np.ones(len(names)))
    decision = next(d for d in book.decisions if d.name == decision.name)
    found = table.infer(column)  # among numbers, `-999` also stands for `-999.0`
    unlabelled = table.missing_codes(Input(column, found, unlabelled_of(existing)))
    sample = Sample(table.source, options.where, weight=weight, unlabelled=unlabelled)
    holdout, aside = None, np.zeros(len(table), dtype=bool)
    if options.holdout is not None:
        holdout, aside, _ = _set_aside(
            table, book, examples, [*columns, column], sample, options.holdout
        )
        require_some(aside, options.holdout, table)
    return Task(book, decision, examples, columns, aside, holdout, sample, options)


def _set_aside(
    table: Table, book: RuleBook, examples: Examples, names: list[str], sample: Sample, share: float
) -> Draw:
    """Draw the rows that the file has set aside before, unless that would part copies of a case.

    `names` are the columns that the rules may read, and lastly the target.
    """
    examples, differing = shared_by_copies(examples)
    repeats = None if differing else repeats_in(examples)
    cases = cases_of(examples, repeats)
    for earlier in earlier_draws(table, share, book, sample.weight):
        if repeats is not None or not np.isin(cases[earlier.rows], cases[~earlier.rows]).any():
            return earlier
    if differing:
        shared = {attribute.name.name for attribute in examples.attributes}
        names = [name for name in names if name in shared] or names
    elif repeats is None:
        names = names[:-1] or names
    else:  # Rows are then drawn singly, so whatever else differs between them has to count.
        names = [*names, *filter(table.find, names_mentioned(sample.where or ""))]
    return new_draw(table, share, table.require_all(names), repeats, sample.weight)


def _recorded_weight(
    table: Table, book: RuleBook, target: str | None, ignored: set[str]
) -> str | None:
    """Find the column that the target's evidence is weighted by, unless it is ignored."""
    free = [name for name in table.names if name_key(name) not in ignored]
    for decision in book.decisions:
        weight = table.find(decision.measured.weight or "") if decision.measured else None
        if weight in free:
            meant = [target] if target else [name for name in free if name != weight][-1:]
            if name_key(decision.name) in map(name_key, meant):
                message = f"the rows are weighted by `{weight}`, as the rule file records"
                note("recorded weight", message, column=weight)
                return weight
    return None


def _target_column(table: Table, target: str | None, weight: str | None, ignored: set[str]) -> str:
    if target is not None:
        column = table.require(target)
        if column == weight or name_key(column) in ignored:
            raise RulegenError(f"`{column}` is the target, so it cannot be ignored or the weight")
        return column
    free = [name for name in table.names if name != weight and name_key(name) not in ignored]
    if not free:
        raise RulegenError("no column is left to decide", place=table.source)
    note(
        "target chosen",
        f"the target is the last column, `{free[-1]}`; {mention('target')} chooses another",
        column=free[-1],
    )
    return free[-1]


def _require_names(columns: list[str], table: Table) -> None:
    """Refuse columns that a rule file could not name or tell apart."""
    seen: dict[str, str] = {}
    for column in columns:
        if not name_key(column):
            raise RulegenError("a column has no name", "name it, or drop it", table.source)
        if (other := seen.setdefault(name_key(column), column)) != column:
            message = f"a rule file cannot tell the columns `{other}` and `{column}` apart"
            raise RulegenError(message, "rename one of them", table.source)


def _existing_decision(book: RuleBook, column: str, relearn: bool) -> Decision | None:
    existing = book.definition(column)
    if existing is None:
        return None
    if not isinstance(existing, Decision):
        raise RulegenError(
            f"the rule file already has `{column}`, and not as a decision",
            help="take it out of the file, or rename one of the two",
        )
    if existing.policy != "first" or existing.more_outputs:
        how = "beside other outputs" if existing.more_outputs else f"by `{existing.policy}`"
        raise RulegenError(
            f"the rule file decides `{column}` {how}, which a learner cannot add to",
            help="a learned decision has one output, and its first true rule wins; "
            "rename the decision or the column to learn a new one",
        )
    if existing.type.is_numeric:
        kind = existing.type.kind
        raise RulegenError(f"the rule file decides `{column}` as a {kind}, and not as a class")
    return without_learned(existing) if relearn else existing


def _rows_that_count(table: Table, classes: Categorical, weights: Numbers) -> Mask:
    has_class, name = classes.codes >= 0, classes.name.name
    kept = has_class & (weights > 0)
    if not kept.any():
        lack = "a weight above zero" if has_class.any() else f"a value for `{name}`"
        raise RulegenError(f"there is nothing to learn from: no row has {lack}", place=table.source)
    if blank := int((~has_class).sum()):
        note(
            "rows left out",
            f"left out {counted(blank, 'row')} with no value for `{name}`",
            column=name,
            rows=blank,
        )
    return kept


def _decision(
    name: str, order: list[str], existing: Decision | None, options: LearnOptions, found: Type
) -> Decision:
    """Declare the decision, with the outcome that is to be scored listed first."""
    declared = existing.type if existing else found
    if existing is not None:
        order = [*declared.values, *order]
    if options.positive is not None:
        order.insert(0, find_class(options.positive, listed(*order), "positive"))
    type = listed(*dict.fromkeys(order), exact=declared.exact)
    if existing and declared.ordered:
        if type.values == declared.values:
            return existing
        new = [value for value in type.values if value not in declared.values]
        why = f"it has no place for `{new[0]}`" if new else f"`{order[0]}` cannot come first"
        raise RulegenError(f"`{name}` is `ordered`, so {why}", "change its `decide` line")
    if existing is None:
        return Decision(name, BOOLEAN if type.values == ("true", "false") else type, ())
    if declared == BOOLEAN and options.positive is not None and order[0] != "true":
        raise RulegenError(f"the rule file makes `{name}` a boolean, so its score is for `true`")
    return replace(existing, type=type) if declared.values else existing


def _input(name: Name, book: RuleBook) -> Input:
    declared = book.definition(name.name)
    if isinstance(declared, Input):
        return replace(declared, type=name.type)
    return Input(name.name, name.type)


def _declaring(book: RuleBook, inputs: list[Input], decision: Decision) -> RuleBook:
    if not book.statements:
        return replace(book, statements=(*inputs, decision))
    # Expressions carry the types of their names, and a list may have grown: so read it again.
    return parse(print_book(insert(book, *inputs, decision)))


def _derived_candidates(
    book: RuleBook, table: Table, decision: Decision, ignored: set[str]
) -> list[Name]:
    found = []
    for name in book.derived:
        needs = book.needed_for([name.name])
        is_circular = any(isinstance(n, Decision) and n.name == decision.name for n in needs)
        absent = [n.name for n in needs if isinstance(n, Input) and not table.find(n.name)]
        if is_circular or ignored & {name_key(name.name), name_key(str(name))}:
            continue
        if not absent:
            found.append(name)
        elif name.member is None:
            note(
                "column left out",
                f"left out `{name}`: it needs the column `{absent[0]}`",
                column=name,
            )
    return found


def _derive(
    book: RuleBook, names: list[Name], columns: Mapping[str, Column], rows: int
) -> list[tuple[Attribute, Column]]:
    if not names:
        return []
    values = evaluate(lower(book, [name.name for name in names]), columns, rows).columns
    pairs = ((attribute_of(name, values[str(name)]), values[str(name)]) for name in names)
    return [pair for pair in pairs if not is_constant(pair[0])]


def _with_ranks(attribute: Attribute, cells: Column) -> list[Attribute]:
    """Offer an `ordered` list's ranges first, and its sets too, since seasons wrap around."""
    name = attribute.name
    return [ranks_of(name, cells), attribute] if name.type.ordered else [attribute]
