"""Words the note that every learner gives when it keeps no rule."""

from rulegen.support.notes import Note

LIKELY_CAUSES = "the columns may say nothing about the target, or more rows are needed"


def no_rule_kept(reason: str) -> Note:
    return Note("no rule kept", f"no rule was kept, because {reason}")


def no_better_than(baseline: str) -> str:
    """Give the reason for keeping no rule when the columns seem not to predict the target."""
    return f"none does clearly better than {baseline}: {LIKELY_CAUSES}"
