"""Lists the learners by the name of their method."""

from collections.abc import Callable

from rulegen.learning.data.examples import Examples, Learned, LearnedAmounts, LearnerSettings
from rulegen.learning.id3.learner import learn_id3
from rulegen.learning.points.amounts import learn_adjustments
from rulegen.learning.prism.learner import learn_prism
from rulegen.learning.rule_list.learner import learn_rule_list
from rulegen.learning.rule_list.segments.learner import learn_segments
from rulegen.learning.tree.learner import learn_regression_tree, learn_tree

# A learner is given at least two classes, and at least one attribute that varies. For classes,
# `points` writes two decisions, so `fit/scorecard.py` calls it by itself.
LEARNERS: dict[str, Callable[[Examples, LearnerSettings], Learned]] = {
    "rules": learn_rule_list,
    "tree": learn_tree,
    "id3": learn_id3,
    "prism": learn_prism,
}

# A learner of amounts is given amounts that vary, and at least one attribute that does.
AMOUNT_LEARNERS: dict[str, Callable[[Examples, LearnerSettings], LearnedAmounts]] = {
    "points": learn_adjustments,
    "rules": learn_segments,
    "tree": learn_regression_tree,
}
