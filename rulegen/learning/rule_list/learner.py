"""The default learner finds a short list of rules, which it optimises as a whole.

1. Sample the rows, and sort each attribute's values into bins (`data/dataset.py`).
2. Search for the list that gets most rows right, less a penalty for each condition (`search.py`).
   Halving the penalty again and again gives a path of lists from short to long (`selection.py`).
   These are the *direct* lists. If the best leaves only noise (`checks.py`), go to step 5.
3. Train a teacher, a model too large to read, which is better at telling signal from noise
   (`teacher/`). If it finds nothing, or the direct lists do as well, go to step 5.
   A long direct list calls for the teacher early, and step 2 ends if the list is behind it.
4. Add synthetic rows, and repeat step 2 with the teacher's probabilities in place of the classes.
   This gives the *distilled* lists, which overfit far less.
5. Choose the list with the best balance of likely accuracy and length (`selection.py`).
6. Prune what gains nothing on the real rows (`pruning.py`), and tune each threshold (`tuning.py`).
7. If the list does little for the rarer of two classes, add rules that rank (`ranking.py`).

With `rank`, `ranking.py` takes the place of steps 2 to 7, unless a direct list is exact.
"""

from dataclasses import replace
from functools import cached_property
from sys import maxsize

import numpy as np

from rulegen.learning.data.conditions import opposites, passes
from rulegen.learning.data.dataset import Dataset, core_size, dataset_of, search_sample
from rulegen.learning.data.entropy import TIE
from rulegen.learning.data.examples import ClassRule, Examples, Learned, LearnerSettings
from rulegen.learning.data.sampling import draw_sample, shuffled
from rulegen.learning.data.screening import with_screened_attributes
from rulegen.learning.rule_list.checks import description_gain, leaves_only_noise, matches_teacher
from rulegen.learning.rule_list.explain import trade_off, why_no_rule, why_ranked
from rulegen.learning.rule_list.pruning import pruned
from rulegen.learning.rule_list.ranking import as_learned, ranking_lists, training_auc
from rulegen.learning.rule_list.rules import RuleList, SearchProblem
from rulegen.learning.rule_list.selection import (
    ModelSelection,
    PenaltyPath,
    Stop,
    refine,
    trace_path,
)
from rulegen.learning.rule_list.tuning import errors, tuned
from rulegen.learning.teacher.ensemble import Teacher, can_teach, train_teacher
from rulegen.learning.teacher.synthetic import distillation_set
from rulegen.model.columns import Indices, Numbers
from rulegen.support.progress import stage

RANKING_RULES = 12  # With `rank`, this is the default for `max_rules`.
LEAST_RECALL = 0.1  # If the rules find less of the rarer class, rules that rank are added.
NEARLY_SEPARATED = 0.97  # With `rank`, above this training AUC an exact list is looked for.
RARE_CLASS_POWER = 0.1  # While searching, a class's cost is divided by its share to this power.
LONG_LIST = 60  # The direct path may be given up once its list has this many conditions,
SMALL_PENALTY = 6  # and its penalty is at most this many rows.
TUNING_ROWS = 300_000  # Thresholds are tuned on up to this many rows.


def learn_rule_list(examples: Examples, settings: LearnerSettings) -> Learned:
    if settings.rank and len(examples.classes) == 2:
        settings = settings._replace(max_rules=settings.max_rules or RANKING_RULES)
    learned = with_screened_attributes(lambda screened: _learn(screened, settings), examples)
    return _with_commoner_default(learned, examples) if settings.balance else learned


def _learn(examples: Examples, settings: LearnerSettings) -> Learned:
    order = shuffled(examples)
    dataset = dataset_of(search_sample(examples, order))
    # Costs come from sums over the rows, so their last bits depend on the order of the rows.
    costs = (examples.costs / examples.costs.max()).astype(np.float32).astype(float)
    real_problem = SearchProblem.of(dataset, dataset.rewards(costs), settings, examples)
    if not len(real_problem.candidates):
        return Learned(
            (), RuleList.empty(real_problem).default, notes=(why_no_rule(examples, False),)
        )
    learner = _Learner(examples, order, dataset, costs, real_problem)
    return learner.rank() if settings.rank and len(costs) == 2 else learner.classify()


class _Learner:
    """Takes the steps of learning on one sample of the examples.

    `real_problem` is the search on that sample's own rows and classes, with no synthetic ones.
    """

    def __init__(
        self,
        examples: Examples,
        order: Indices,
        dataset: Dataset,
        costs: Numbers,
        real_problem: SearchProblem,
    ) -> None:
        self.examples, self.order, self.dataset, self.real_problem = (
            examples,
            order,
            dataset,
            real_problem,
        )
        self.core = dataset[: core_size(examples)]
        # Leaning a little to rare classes wins much of their recall for next to no accuracy.
        self.costs = costs * (real_problem.rewards.sum(axis=1) + 1) ** -RARE_CLASS_POWER
        relative_costs = costs / np.average(costs @ dataset.targets, weights=dataset.weights)
        self.selection = ModelSelection(max(len(order), len(dataset)), relative_costs)
        self.random = np.random.default_rng(0)

    @cached_property
    def teacher(self) -> Teacher | None:
        with stage(0.15, 0.4):
            return self._teacher_of(self.core)

    def classify(self) -> Learned:
        """Learn rules that give the right class, and rules that rank if those do little."""
        path, is_distilled = self._best_path()
        with stage(0.7, 0.95):
            rules, learned = self._finished(path, is_distilled)
        if len(self.costs) == 2 and not self.real_problem.settings.rank and _does_little(rules):
            learned = self._with_ranking_rules(rules, learned)
        if learned.rules:
            return learned
        has_signal = bool(self.teacher and self.teacher.has_signal)
        return learned._replace(notes=(why_no_rule(self.examples, has_signal),))

    def rank(self) -> Learned:
        """Learn rules that rank, or ordinary rules if those are exact or there is no ranking."""
        teacher = self.teacher
        with stage(0.4, 0.9):
            lists = ranking_lists(self.dataset, self.real_problem, teacher, self.random)
        if not lists[0].rules:
            return self.classify()
        if training_auc(lists[0], self.dataset) > NEARLY_SEPARATED:
            # A teacher blurs crisp rules, and nothing ranks better than a list with no errors.
            with stage(0.9, 1):
                rules, learned = self._finished(self.direct_path(self.core), is_distilled=False)
            is_exact = errors(learned, self.examples) <= 1e-3 * self.examples.class_totals.min()
            if is_exact and rules.length <= 2 * lists[0].length + 2:
                return learned
        return as_learned(lists, self.dataset, self.examples)

    def _with_ranking_rules(self, rules: RuleList, learned: Learned) -> Learned:
        """Add rules that rank the rows which reach `else`."""
        settings = self.real_problem.settings
        room = min(RANKING_RULES, (settings.max_rules or maxsize) - len(rules.rules))
        reaching = rules.fired == len(rules.rules)
        rest = self.dataset[reaching]
        real_problem = self.real_problem.on(rest, self.real_problem.rewards[:, reaching])
        real_problem = replace(real_problem, settings=settings._replace(max_rules=room))
        if not (room and rest.class_totals.all() and len(real_problem.candidates)):
            return learned
        share = self.real_problem.min_weight / rest.weights.sum()
        real_problem = real_problem.constrained(min_share=share)
        with stage(0.95, 1):
            teacher = self._teacher_of(rest[: len(self.core)]) if rules.rules else self.teacher
            lists = ranking_lists(rest, real_problem, teacher, self.random)
        if not lists[0].rules:
            return learned
        ranking = as_learned(lists, rest, self.examples)
        return Learned(
            (*learned.rules, *ranking.rules),
            ranking.default,
            (*learned.explanation, "", "Rules that rank were added.", *ranking.explanation),
            (why_ranked(self.examples),),
            ranks=True,
        )

    def _best_path(self) -> tuple[PenaltyPath, bool]:
        """Run steps 2 to 4. Return the lists to choose from, and whether they were distilled."""
        core, dataset = self.core, self.dataset
        with stage(0, 0.15):
            direct = self.direct_path(core, self._trails_teacher)
        if not can_teach(core) or leaves_only_noise(direct.chosen, core):
            return direct, False
        is_significant, truth = description_gain(direct.chosen, core) > 0, core.targets.argmax(0)
        if is_significant and matches_teacher(direct.chosen, truth, core, self._direct_list):
            return direct, False  # It would match even a teacher that is always right.
        teacher = self.teacher
        if not teacher or not teacher.has_signal:
            found = direct.penalties.items()
            significant = {r: p for r, p in found if not r.rules or description_gain(r, core) > 0}
            return PenaltyPath(significant, direct.score), False
        with stage(0.4, 0.45):
            if matches_teacher(direct.chosen, self._predictions(teacher), core, self._direct_list):
                return direct, False
        # The more rows there are, the more their own classes know that the teacher does not.
        own_share = float(np.clip(len(dataset) / 150_000, 0.15, 0.35))
        soft = distillation_set(dataset, teacher, self.random, own_share)
        with stage(0.4, 0.7):
            return self.distilled_path(soft), True

    def _finished(self, path: PenaltyPath, is_distilled: bool) -> tuple[RuleList, Learned]:
        """Run steps 5 and 6. Return the chosen list, on bins and on real values."""
        path, examples, real_problem = refine(path, self.random), self.examples, self.real_problem
        sample = draw_sample(examples, self.order, TUNING_ROWS)
        min_z = 2.5 if is_distilled else 0.9  # It takes more evidence to overrule a teacher.
        chosen = path.chosen
        rules, learned = tuned(pruned(chosen, real_problem, is_distilled), sample, min_z)
        if real_problem.settings.explain:
            lists = [
                pruned(r, real_problem, is_distilled) for r in path.penalties if r is not chosen
            ]
            is_weighted = bool(np.ptp(examples.cost_weights))
            learned = learned._replace(explanation=trade_off(lists, rules, is_weighted))
        return rules, learned

    def _predictions(self, teacher: Teacher) -> Indices:
        """Give each core row the label that the models which left it out would choose."""
        return np.asarray((teacher.out_of_fold * self.costs[:, None]).argmax(axis=0))

    def _trails_teacher(self, rules: RuleList, penalty: float) -> bool:
        """Tell whether a long list, with only small rules left to add, is behind the teacher."""
        if rules.length < LONG_LIST or penalty > SMALL_PENALTY or not self.teacher:
            return False
        rewards = rules.problem.rewards[self._predictions(self.teacher), np.arange(len(self.core))]
        return self.teacher.has_signal and rules.reward < float(rewards.sum())

    def _direct_list(self, dataset: Dataset) -> RuleList:
        return self.direct_path(dataset).chosen

    def _teacher_of(self, dataset: Dataset) -> Teacher | None:
        return train_teacher(dataset, self.random) if can_teach(dataset) else None

    def direct_path(self, dataset: Dataset, stop: Stop | None = None) -> PenaltyPath:
        """Fit lists to the rows' own classes. In a tiny table, one row can justify a rule."""
        floor = float(np.clip(dataset.weights.sum() / 200, 0.3, 1.2))
        # The first penalty is high enough that a few rows of a costly class cannot outweigh it.
        start = 3 * float(self.selection.costs.max() - 1)
        problem = self._problem(dataset)
        return trace_path(problem, floor, self.selection.direct, self.random, start, stop)

    def distilled_path(self, dataset: Dataset) -> PenaltyPath:
        """Fit lists to the teacher's probabilities, down to a penalty of two synthetic rows."""
        floor = 2.0 * float(dataset.weights.mean())
        return trace_path(
            self._problem(dataset, self.dataset), floor, self.selection.distilled, self.random
        )

    def _problem(self, dataset: Dataset, real: Dataset | None = None) -> SearchProblem:
        return self.real_problem.on(dataset, dataset.rewards(self.costs), real)


def _does_little(rules: RuleList) -> bool:
    """Tell whether rules find few rows of the rarer class, or beat `else` only by chance."""
    alone = RuleList.empty(rules.problem)
    gains = rules.row_rewards - alone.row_rewards
    missed = rules.problem.total_weight - alone.reward
    return bool(
        gains[gains > 0].sum() < LEAST_RECALL * missed or gains.sum() < np.linalg.norm(gains) - TIE
    )


def _with_commoner_default(learned: Learned, examples: Examples) -> Learned:
    """Swap the last rule with `else` if it gives the commoner class and one condition negates it.

    Balanced classes tie for `else`, but a blank or a new value should get the commoner one.
    """
    if not learned.rules or len(learned.rules[-1].conditions) > 1:
        return learned
    *rules, last = learned.rules
    negations = [c for c in opposites(last.conditions[0], examples) if passes(c, examples).any()]
    sizes = np.bincount(examples.labels, examples.weights, len(examples.classes))
    if len(negations) != 1 or sizes[last.label] <= sizes[learned.default] * (1 + TIE):
        return learned
    negated = ClassRule((negations[0],), learned.default)
    return learned._replace(rules=(*rules, negated), default=last.label)
