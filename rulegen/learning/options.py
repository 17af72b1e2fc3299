"""The options of `learn`."""

from collections.abc import Mapping
from dataclasses import field
from math import inf
from numbers import Integral
from typing import Annotated, Any, Literal, get_args

from rulegen.support.errors import RulegenError
from rulegen.support.options import Flag, Share, mention, options, share_of
from rulegen.tables.options import WEIGHT, FitOptions, Names, new_names

Method = Literal["rules", "points", "tree", "id3", "prism"]
UNCONSTRAINED = ("tree", "id3", "prism")
Label = str | int | float | bool


def _steering(help: str, metavar: str | None = None, type: Any = None) -> Flag:
    return Flag(help, metavar, type, panel="Steering")


def _constraint(help: str, metavar: str = "COL", type: Any = list[str]) -> Flag:
    return Flag(help, metavar, type, panel="Constraints")


def _scale(help: str) -> Flag:
    return Flag(help, "N", panel="Scorecards")


def _budget(help: str, metavar: str = "SHARE") -> Flag:
    return Flag(help, metavar, str, panel="Budgets")


def _costs(typed: list[str]) -> dict[str, float]:
    costs = {}
    for text in typed:
        label, _, number = text.rpartition("=")
        try:
            costs[label] = float(number if label else "")
        except ValueError:
            help = f"for example, {mention('cost', {'yes': 5})}"
            raise RulegenError(f"{mention('cost')} takes CLASS=K, not `{text}`", help) from None
    return costs


def require_costs(costs: Mapping[Label, float] | None) -> None:
    for label, cost in (costs or {}).items():
        if not 0 < cost < inf:
            raise RulegenError(f"the cost of `{label}` must be above 0, not `{cost:g}`")


_TARGET = Flag("The column to decide; by default the last.", "COL", str)
_METHOD = Flag("How to learn; by default rules for classes, and points for an amount.")
COST = _steering("An error on CLASS costs K times as much.", "CLASS=K", list[str])._replace(
    parse=_costs
)


@options
class Steering:
    """Says what kind of rules to learn. These are also the parameters of the estimators."""

    method: Annotated[Method | None, _METHOD] = None
    max_rules: Annotated[int | None, _steering("Learn at most N rules, besides else.", "N")] = None
    max_conditions: Annotated[int | None, _steering("Put at most N conditions in a rule.", "N")] = (
        None
    )
    categorical: Annotated[
        Names, _steering("Read this column as categories. Repeatable.", "COL", list[str])
    ] = ()
    numeric: Annotated[
        Names, _steering("Read this column as amounts. Repeatable.", "COL", list[str])
    ] = ()
    rising: Annotated[Names, _constraint("The outcome never falls as this rises. Repeatable.")] = ()
    falling: Annotated[Names, _constraint("The outcome never rises as this does. Repeatable.")] = ()
    ordered: Annotated[
        Mapping[str, Names] | Names,
        _constraint("A column's categories, from low to high.", "COL=A,B,C"),
    ] = ()
    min_cases: Annotated[int | None, _constraint("Put N or more cases in a rule.", "N", int)] = None
    columns: Annotated[Names, _constraint("Test only these columns.", "A,B")] = ()
    protected: Annotated[
        Names, _constraint("Never test this column, and give the figures by it.")
    ] = ()


@options
class ClassSteering(Steering):
    """Adds the options that mean something only if the target is a class."""

    rank: Annotated[bool, _steering("Learn rules to sort cases by their score.")] = False
    balance: Annotated[bool, _steering("Make every class count as much as any other.")] = False
    cost: Annotated[Mapping[Label, float] | None, COST] = None
    positive: Annotated[
        Label | None, _steering("The class to score; by default the rarer.", "CLASS", str)
    ] = None
    double_odds: Annotated[int | None, _scale("N points double the odds; by default 20.")] = None
    even_odds: Annotated[int | None, _scale("The odds are even at N; by default 500.")] = None
    flag_at_most: Annotated[
        Share | None, _budget("Catch the most by flagging this share of the cases.")
    ] = None
    min_precision: Annotated[Share | None, _budget("Flag only by rules this precise.")] = None
    amount: Annotated[str | None, _budget("Catch the most of this amount.", "COL")] = None


@options
class LearnOptions(ClassSteering, FitOptions):
    target: Annotated[str | int | None, _TARGET] = field(default=None, kw_only=False)
    weight: Annotated[str | None, WEIGHT._replace(panel="Steering")] = None
    ignore: Annotated[
        Names, _steering("Never test this column. Repeatable.", "COL", list[str])
    ] = ()
    relearn: Annotated[bool, Flag("With --with, replace the rules that were learned.")] = False
    explain: Annotated[bool, Flag("Show the working.")] = False
    folds: Annotated[int | None, Flag("Measure on unseen rows, over K folds.", "K")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method not in (None, *get_args(Method)):
            methods = ", ".join(get_args(Method))
            raise RulegenError(f"there is no method `{self.method}`", help=f"use one of {methods}")
        if self.rank and self.method not in (None, "rules"):
            message = f"{mention('rank')} does not go with {mention('method', self.method)}"
            raise RulegenError(message, f"leave out {mention('method')}")
        for name in ("rising", "falling", "min_cases"):
            if getattr(self, name) and self.method in UNCONSTRAINED:
                message = f"{mention('method', self.method)} cannot keep to {mention(name)}"
                raise RulegenError(message, f"leave out {mention('method')}")
        for name, least in {
            "max_rules": 1,
            "max_conditions": 1,
            "min_cases": 1,
            "double_odds": 1,
            "even_odds": 0,
            "folds": 2,
        }.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise RulegenError(
                    f"{mention(name)} is a whole number of at least {least}, not `{value}`"
                )
        self._check_budget()
        require_costs(self.cost)
        if self.relearn and self.with_rules is None:
            help = f"name it with {mention('with_rules', 'RULES')}"
            raise RulegenError(f"{mention('relearn')} needs a rule file", help)
        if not isinstance(self.target, str | int | None):
            raise RulegenError(
                f"the target is a column's name, not a `{type(self.target).__name__}`",
                help="put its values in the table, and give the name of their column",
            )

    def _check_budget(self) -> None:
        if keyword := self.budget_keyword:
            misfits = [mention(name) for name in ("rank", "balance", "cost") if getattr(self, name)]
            misfits += [mention("method", self.method)] * (self.method not in (None, "rules"))
            if misfits:
                message = f"{mention(keyword)} does not go with {misfits[0]}"
                raise RulegenError(message, f"leave out {misfits[0]}")
            if self.limits == (1, 0):
                message = f"{mention(keyword, self.flag_at_most)} would allow every case"
                raise RulegenError(message, "write one in a hundred as 0.01 or as 1%")
        elif self.amount is not None:
            either = f"{mention('flag_at_most')} or {mention('min_precision')}"
            raise RulegenError(f"{mention('amount')} needs {either}")

    @property
    def budget_keyword(self) -> str | None:
        """Name an option that asks for rules that all flag, if one does."""
        keywords = ("flag_at_most", "min_precision")
        return next((name for name in keywords if getattr(self, name) is not None), None)

    @property
    def limits(self) -> tuple[float, float]:
        """Give the most that may be flagged and the least precision, both as shares."""
        most, least = self.flag_at_most, self.min_precision
        return (
            1.0 if most is None else share_of(most, "flag_at_most"),
            0.0 if least is None else share_of(least, "min_precision"),
        )

    @property
    def orders(self) -> dict[str, list[str]]:
        """Give the values that `ordered` lists for each column."""
        if isinstance(self.ordered, Mapping):
            return {str(name): new_names(values) for name, values in self.ordered.items()}
        texts = [self.ordered] if isinstance(self.ordered, str) else self.ordered
        if wrong := [text for text in texts if "=" not in text]:
            raise RulegenError(f"{mention('ordered')} takes COL=A,B,C, not `{wrong[0]}`")
        pairs = (text.partition("=") for text in texts)
        return {name.strip(): new_names(values) for name, _, values in pairs}
