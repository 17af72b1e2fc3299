"""`learn`, `pca` and `grade` each make `Rules` from a table."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rulegen.derive.options import GradeOptions, PcaOptions
from rulegen.language.parser import book_of
from rulegen.learning.options import LearnOptions
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.rules import Rules
from rulegen.support.files import emit, read_text
from rulegen.support.formatting import visible
from rulegen.support.notes import log
from rulegen.support.options import function_taking
from rulegen.tables.options import FitOptions

if TYPE_CHECKING:
    from rulegen.learning.folds import CrossValidation
    from rulegen.metrics.decision import Metrics
    from rulegen.render.grade import GradesView
    from rulegen.render.pca import ComponentsView

_Rules = TypeVar("_Rules", bound=Rules)


class LearnedRules(Rules):
    """Rules with their metrics. Those of `training` flatter, since the rules fit those rows.

    `holdout` and `folds` are on unseen rows. They and `working` are there when asked for.
    `by_group` has `training` again for each protected column, with its `groups`, then `holdout`.
    """

    def __init__(
        self,
        training: Metrics,
        holdout: Metrics | None,
        folds: CrossValidation | None,
        working: str,
        importances: Mapping[str, float] | None = None,
        by_group: tuple[Metrics, ...] = (),
    ) -> None:
        super().__init__(training.book)
        self.training, self.holdout, self.folds, self.working = training, holdout, folds, working
        self._importances, self.by_group = importances, by_group

    def __reduce__(self) -> tuple[Any, ...]:
        figures = self.training, self.holdout, self.folds, self.working
        return LearnedRules, (*figures, self._importances, self.by_group)

    def summary(self) -> str:
        """Give the metrics as `rulegen learn` prints them."""
        from rulegen.render.learn.summary import summary

        figures = self.training, self.holdout, self.folds
        return summary(*figures, self._importances, self.by_group)


@function_taking(LearnOptions)
def learn(options: LearnOptions) -> LearnedRules:
    """Learn rules that decide the column `target`, by default the last.

    `with_rules` is a rule file to add to. `folds` and `holdout` give figures on unseen rows.
    """
    from rulegen.learning.learn import learn
    from rulegen.render.learn.notes import learning_notes

    task, final, holdout, folds, by_group = learn(_start(options), options)
    log(learning_notes(task, final))
    working = "\n".join(map(visible, final.learned.explanation if options.explain else ()))
    rules = LearnedRules(final.metrics, holdout, folds, working, final.importances, by_group)
    return _finish(rules, options)


@function_taking(PcaOptions)
def pca(options: PcaOptions) -> ComponentsView[Rules]:
    """Fit the principal components of `columns`, by default every column of numbers.

    It keeps `components` of them, or enough for a share of the `variance`, or one for each of
    `names`; with none of those, enough for 0.9. With `correlations`, `data` is their matrix.
    With `rotate`, they are turned by varimax so that each follows a few inputs.
    """
    from rulegen.derive.pca.fit import fit_pca
    from rulegen.render.pca import ComponentsView

    book, statistics = fit_pca(_start(options), options)
    return ComponentsView(**vars(statistics), rules=_finish(Rules(book), options))


@function_taking(GradeOptions)
def grade(options: GradeOptions) -> GradesView[Rules]:
    """Fit fuzzy `grades`, named from best to worst, to `columns`: by default all the numbers."""
    from rulegen.derive.grades.fit import fit_grades
    from rulegen.render.grade import GradesView, grade_notes

    grades = fit_grades(_start(options), options)
    log(grade_notes(grades, options.max_iterations))
    rules = _finish(Rules(grades.book), options)
    return GradesView(**vars(grades), rules=rules, is_explained=options.explain)


def _start(options: FitOptions) -> RuleBook:
    """Give the book to add to, once it is sure that the output may be written."""
    book = RuleBook() if options.with_rules is None else book_of(options.with_rules)
    # Rules that were loaded earlier are no licence to replace a file that has been edited since.
    loaded, base = options.with_rules, Path(book.source)
    is_outdated = isinstance(loaded, Rules) and base.is_file() and read_text(base) != loaded.text
    options.guard_output(UNSAVED if is_outdated else base)
    return book


def _finish(rules: _Rules, options: FitOptions) -> _Rules:
    """Write the rule file if asked, and say which of its tests now fail."""
    if options.output is not None:
        emit(rules.text, options.output)
    if rules.book.tests:
        from rulegen.analysis.testing import failed_tests
        from rulegen.render.test import failure_note

        log(map(failure_note, failed_tests(rules.book)))
    return rules
