"""Offers rulegen as scikit-learn estimators. Install it with `pip install "rulegen[sklearn]"`."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import Tags, check_array, check_consistent_length
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("the estimators need scikit-learn; install `rulegen[sklearn]`") from error

from rulegen.fitting import learn
from rulegen.learning.options import ClassSteering, Steering
from rulegen.learning.points.scale import scale_of
from rulegen.learning.teacher.arithmetic import softmax
from rulegen.learning.writing.rules import label_of
from rulegen.learning.writing.scorecard import points_of, positive_of
from rulegen.model.columns import Indices, Numbers
from rulegen.model.text import name_key
from rulegen.model.types import listed
from rulegen.support.errors import RulegenError
from rulegen.tables.options import ReadOptions
from rulegen.tables.polars_guards import require_threads_to_run, require_working_threads
from rulegen.tables.read.frames import table_of
from rulegen.tables.read.layout import no_rows
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.tables.values.texts import as_text, categorical, is_text
from rulegen.targets.numpy.evaluate import Evaluation

_TIE_BREAK = 1e-9  # This share of a scorecard's probability comes from its exact total.


class _RuleEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes arrays and frames as scikit-learn gives them, and learns and runs rules on them."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _learn(
        self, frame: pl.DataFrame, y: pl.Series, sample_weight: ArrayLike | None, kind: str
    ) -> Numbers:
        """Set `rules_`, naming the target in the option `kind`, and give the rows' weights."""
        check_consistent_length(frame, y)
        weights = _check_sample_weight(sample_weight, np.empty(len(y)), ensure_non_negative=True)
        target = _unused(y.name, frame.columns)
        table, weight = frame.with_columns(y.alias(target)), None
        if sample_weight is not None:
            weight = _unused("weight", table.columns)
            table = table.with_columns(pl.Series(weight, weights, pl.Float64))
        steering = self.get_params()
        named = [steering[kind]] if isinstance(steering[kind], str) else steering[kind]
        self.rules_ = learn(table, target, weight=weight, **steering | {kind: [*named, target]})
        return np.asarray(weights)

    def _evaluate(self, X: Any) -> Evaluation:
        check_is_fitted(self)
        X, plan = self._validated(X, reset=False), self.rules_.plan()
        require_threads_to_run(plan.inputs, X)
        return run_plan(plan, self._table(X))

    def _frame(self, X: Any) -> pl.DataFrame:
        """Take the columns to learn from."""
        X = self._validated(X, reset=True)
        require_working_threads()
        table = self._table(X)
        return pl.DataFrame({name: _column(table, name) for name in table.names})

    def _validated(self, X: Any, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            X = check_array(X, dtype=None, ensure_all_finite="allow-nan", estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X

    def _table(self, X: Any) -> Table:
        """Read the columns by position, under the names that they had when fitted."""
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        if not len(table := table_of(X, ReadOptions(), list(names))):
            raise no_rows(table.context)
        return table


class RuleClassifier(ClassSteering, ClassifierMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns a short rule list, or a scorecard. The parameters are those of `rulegen.learn`.

    `X` is an array, whose columns are named `x0`, `x1`, …, or a frame, which may hold text, dates
    and blanks. After `fit`, `rules_` is the rule file and `counts_` has the weight of each class
    among the training rows that each rule decided, `else` last.
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        name, y = _name_of(y), validate_data(self, y=y)
        frame = self._frame(X)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        names = _names_of(self.classes_)
        classes = pl.Series(name, names, dtype=pl.Enum(names)).gather(labels)
        weights = self._learn(frame, classes, sample_weight, "categorical")

        rules, spelled = self.rules_.book.decisions[-1].rules, listed(*names)
        given = (spelled.find(label_of(rule) or "") for rule in rules)
        self._outcomes = np.array([names.index(name or "") for name in given])
        self.counts_ = np.zeros((len(rules), len(names)))
        np.add.at(
            self.counts_,
            (self._fired(run_plan(self.rules_.plan(), self._table(frame))), labels),
            weights,
        )
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the outcome of the first rule that fires, as `rules_` does."""
        fired = self._fired(self._evaluate(X))
        return np.asarray(self.classes_[self._outcomes].take(fired))

    def predict_proba(self, X: Any) -> Numbers:
        """Give the classes' shares among the training rows of the rule that fires.

        An `else` that no row reached has the shares of the whole table. Within a band of a
        scorecard's total, more points give a share that is very slightly higher, to break ties.
        """
        evaluation = self._evaluate(X)
        counts = np.where(
            self.counts_.any(axis=1, keepdims=True), self.counts_, self.counts_.sum(axis=0)
        )
        book = self.rules_.book
        decision = book.decisions[-1]
        points = points_of(book, decision.name)
        # The outcome wins a tie.
        counts[np.arange(len(counts)), self._outcomes] *= 1 + (10 * _TIE_BREAK if points else 1e-12)
        by_rule = counts / counts.sum(axis=1, keepdims=True)
        shares: Numbers = by_rule.take(self._fired(evaluation), axis=0)
        if points is None:
            return shares
        log_odds = scale_of(points).log_odds(np.asarray(evaluation.outcomes(points.name)))
        positive = listed(*(names := _names_of(self.classes_))).find(positive_of(decision))
        by_points = softmax(np.outer([name == positive for name in names], log_odds)).T
        return shares + _TIE_BREAK * (by_points - shares)

    def _fired(self, evaluation: Evaluation) -> Indices:
        return evaluation.fired(self.rules_.book.decisions[-1].name)


class RuleRegressor(Steering, RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns rules for an amount. The parameters are those of `rulegen.learn` that apply to one.

    `X` is as for `RuleClassifier`. After `fit`, `rules_` is the rule file.
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        amounts = validate_data(self, y=y, y_numeric=True).astype(float)
        frame = self._frame(X)
        self._learn(frame, pl.Series(_name_of(y), amounts), sample_weight, "numeric")
        return self

    def predict(self, X: Any) -> Numbers:
        """Give the amount that `rules_` decides."""
        evaluation = self._evaluate(X)
        return np.array(evaluation.outcomes(self.rules_.book.decisions[-1].name), float)


def _name_of(y: Any) -> str:
    return str(getattr(y, "name", None) or "target")


def _column(table: Table, name: str) -> pl.Series:
    """Take a column, which stays categorical if and only if it was in the caller's frame."""
    cells = table.cells(name)
    if name in table.context.ordered and (type := table.in_order(name, table.infer(name))).ordered:
        return as_text(cells).str.strip_chars().cast(pl.Enum(type.values), strict=False)
    if name in table.context.categorical:
        return categorical(as_text(cells))
    return as_text(cells) if is_text(cells) else cells


def _names_of(classes: NDArray[Any]) -> list[str]:
    names = [str(label) for label in classes.tolist()]
    keys = set(map(name_key, names)) - {""}
    if len(keys) < len(names):
        raise RulegenError("classes must differ by more than letter case, and cannot be blank")
    return names


def _unused(name: str, taken: Sequence[str]) -> str:
    keys = set(map(name_key, taken))
    while name_key(name) in keys:
        name += "_"
    return name
