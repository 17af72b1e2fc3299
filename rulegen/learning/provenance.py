"""Tells the rules that a learner wrote from those written or edited by hand.

In each function, `old` is the decision as the file had it before learning, if it had it.
"""

from pathlib import Path

from rulegen.model.book import RuleBook
from rulegen.model.fingerprint import rules_digest
from rulegen.model.record import fitted_for
from rulegen.model.statements import Decision, Fitted, Rule
from rulegen.support.errors import RulegenError
from rulegen.support.options import mention


def learned_digest(new: Decision, old: Decision | None, relearn: bool) -> str:
    """Digest the rules that came from a learner, now or before, for the `measured` line."""
    by_hand = {rule.label for rule in _doubtful(old)} if old and not relearn else set()
    if old and not by_hand and any(not rule.is_learned for rule in _kept_learned(old, relearn)):
        return rules_digest(new, new.rules)
    return rules_digest(new, (r for r in new.rules if r.is_learned and r.label not in by_hand))


def carried_digest(old: Decision, new: Decision) -> str | None:
    """Give the digest for `new`, which is `old` refitted, so that no hand edit is suspected."""
    unedited = _unedited(old)
    if unedited is None:
        return old.measured.learned if old.measured else None
    pairs = zip(old.rules, new.rules, strict=True)
    return rules_digest(new, (now for was, now in pairs if any(was is rule for rule in unedited)))


def inherited(book: RuleBook, new: Decision, old: Decision | None, relearn: bool) -> list[Fitted]:
    """List what the learned decision takes from the file that may have been fitted to rows."""
    upstream = [each for each in fitted_for(book, new) if each is not new]
    return [*upstream, old] if old and _kept_learned(old, relearn) else upstream


def protect_edits(old: Decision, new: Decision, output: Path) -> None:
    """Refuse to write over rules that may have been edited by hand, unless they have come back."""
    doubtful = _doubtful(old)
    is_only_else = all(rule.condition is None for rule in doubtful)
    successors = new.rules[-1:] if is_only_else else [r for r in new.rules if r.is_learned]
    is_lost = doubtful and rules_digest(old, doubtful) != rules_digest(new, successors)
    if is_lost and output.is_file() and output.stat().st_size:
        what = "the `else`" if is_only_else else "the rules `r1`, `r2`, … and `else`"
        raise RulegenError(
            f"{mention('relearn', True)} would replace {what} of `{old.name}`, "
            "which may have been edited by hand",
            help=f"give any rule to keep a label of your own, then pass {mention('force', True)}",
            place=str(output),
        )


def _unedited(old: Decision) -> list[Rule] | None:
    """List the rules that the `measured` line shows to be as a learner wrote them, if it does."""
    digest = old.measured and old.measured.learned
    labelled = [rule for rule in old.rules if rule.is_learned]
    # The `else` may have been written by hand, and learned rules may have been renamed.
    choices = labelled, [rule for rule in labelled if rule.condition], list(old.rules)
    return next((rules for rules in choices if rules_digest(old, rules) == digest), None)


def _doubtful(old: Decision) -> list[Rule]:
    """List the rules that `relearn` drops and that may hold someone's work."""
    known = {id(rule) for rule in _unedited(old) or ()}
    return [rule for rule in old.rules if rule.is_learned and id(rule) not in known]


def _kept_learned(old: Decision, relearn: bool) -> list[Rule]:
    """List the rules that stay and that a learner may have written, whatever their labels."""
    rules = [rule for rule in old.rules if rule.condition is not None]
    if not any(rule.is_learned for rule in rules) and not (old.measured and old.measured.learned):
        return []
    known = _unedited(old)
    learned = rules if known is None else [rule for rule in known if rule.condition is not None]
    return [rule for rule in learned if not (relearn and rule.is_learned)]
