"""Refits one decision: thresholds to match its evidence, then thresholds and amounts by loss."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from rulegen.model.columns import Numbers
from rulegen.model.expressions import names_in
from rulegen.model.statements import Decision, Goal, defines
from rulegen.model.types import NUMBER
from rulegen.plan.lower import lower
from rulegen.refitting.amounts import refit_amounts
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.changes import changes_between
from rulegen.refitting.decided import Decided
from rulegen.refitting.losses import Loss, limit_for, loss_for
from rulegen.refitting.numbers import Place, RuleText
from rulegen.refitting.ramps import rescale_ramps
from rulegen.refitting.thresholds.by_evidence import follow_evidence
from rulegen.refitting.thresholds.by_loss import LossSearch
from rulegen.refitting.thresholds.model import Subject, ThresholdModel
from rulegen.targets.numpy.evaluate import evaluate

_PER_CHANGE = 0.5  # A refit with one more change must be better by so many standard errors.


@dataclass(frozen=True)
class DecisionRefit:
    """Refits a decision with all that it reads, but for the definitions that are `done`."""

    rules: RuleText
    decision: Decision
    cases: LabelledCases
    goal: Goal
    frozen: Container[Place]
    done: set[str]

    @property
    def names(self) -> set[str]:
        """Name the definitions whose thresholds may move."""
        needed = self.rules.book.needed_for([self.decision.name])
        return {defines(each)[0].name for each in needed} - self.done

    def run(self, has_current_evidence: bool) -> RuleText:
        """Give the file with this decision refitted. Stale evidence is not followed."""
        model = self._model_of(self.rules)
        subjects = [s for s in model.subjects if has_current_evidence and not self._is_refitted(s)]
        # A budget is about shares, so for whatever reason they have changed, they are restored.
        start = follow_evidence(model, subjects, None if self.goal.budget else self._loss)
        setting = self._improved(model, start)
        if self.decision.attribute.type != NUMBER:
            return model.text_at(setting)
        refitted = self._with_amounts(model.text_at(setting))
        if np.array_equal(setting, start):
            return refitted
        # The thresholds may have moved only to make up for wrong amounts, so try those first too.
        amended = self._model_of(self._with_amounts(model.text_at(start)))
        moved = amended.text_at(self._improved(amended, amended.written))
        pairs = zip(self.rules.thresholds, moved.thresholds, strict=True)
        other = self._with_amounts(self.rules.with_values({old: new.value for old, new in pairs}))
        more = len(changes_between(self.rules, refitted)) - len(changes_between(self.rules, other))
        lead = self.cases.standard_score(self._losses(other) - self._losses(refitted))
        return refitted if lead > _PER_CHANGE * more else other

    def _model_of(self, rules: RuleText) -> ThresholdModel:
        return ThresholdModel(rules, self.decision, self.cases, self.names, self.frozen)

    def _improved(self, model: ThresholdModel, start: Numbers) -> Numbers:
        loss, limit = self._loss(model.run(start)), limit_for(self.decision, self.goal)
        return LossSearch(model, loss, limit).improve(start)

    def _with_amounts(self, rules: RuleText) -> RuleText:
        have_moved = rules is not self.rules
        rules = rescale_ramps(self.rules, rules, self.decision.name, self.cases, self.frozen)
        return refit_amounts(rules, self.decision.name, self.cases, self.frozen, have_moved)

    def _is_refitted(self, subject: Subject) -> bool:
        """Tell whether a subject reads a decision that has just been refitted.

        Such a total keeps its scale, so if its bands get other shares, the cases have changed.
        """
        read = self.rules.book.needed_for(name.name for name in names_in(subject.expression))
        return any(isinstance(each, Decision) and each.name in self.done for each in read)

    def _loss(self, start: Decided) -> Loss:
        return loss_for(self.decision, self.cases, self.goal, start)

    def _losses(self, rules: RuleText) -> Numbers:
        plan = lower(rules.book, [self.decision.name])
        found = Decided.of(self.decision, evaluate(plan, self.cases.inputs, len(self.cases)))
        return self._loss(found)(found)
