"""Accuracy and size of learned rules, on unseen rows, beside the peers' figures in peers.csv.

python -m benchmarks.accuracy [rules] [tree] [rank] [others]
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

import rulegen
from benchmarks import suite
from benchmarks.timing import print_table

PEERS = pd.read_csv(Path(__file__).with_name("peers.csv"), comment="#", index_col=["peer", "table"])
HEADER = ["", "rulegen", "Peer"]


def cross_validate(frame: pd.DataFrame, **options: Any) -> Iterator[dict[str, float]]:
    """The figures of each fold. With `rank`, they include the AUC of the rarer class."""
    target = frame.columns[-1]
    if options.get("rank"):
        options["positive"] = frame[target].value_counts().index[-1]
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(frame, frame[target]):
        start = time.process_time()
        rules = rulegen.learn(frame.iloc[train], target=target, **options)
        seconds = time.process_time() - start
        truth, scored = frame[target].iloc[test], rules.score(frame.iloc[test, :-1])
        outcomes = scored[f"{target}_outcome"].astype(str)
        figures = {
            "accuracy": accuracy_score(truth, outcomes),
            "balanced_accuracy": balanced_accuracy_score(truth, outcomes),
            "rules": rules.training.rules,
            "conditions": rules.training.conditions,
            "seconds": seconds,
        }
        if options.get("rank"):
            figures["auc"] = roc_auc_score(truth == options["positive"], scored[f"{target}_score"])
        yield figures


def measure(tables: Sequence[str], **options: Any) -> pd.DataFrame:
    """The mean over the folds, by table."""
    frames = {name: suite.load(name) for name in tables}
    means = {
        name: pd.DataFrame(cross_validate(frame, **options)).mean()
        for name, frame in frames.items()
        if not options.get("rank") or frame.iloc[:, -1].nunique() == 2
    }
    return pd.DataFrame(means).T


def compare(tables: Sequence[str], method: str, peer: str) -> None:
    """Print each table's figures beside a peer's, and then the summaries."""
    ours, theirs = measure(tables, method=method), PEERS.loc[peer].loc[list(tables)]
    print_table(
        ["Table", f"`{method}`", "Rules", "Conditions", peer, "Rules", "Conditions"],
        ([name, *_cells(ours.loc[name]), *_cells(theirs.loc[name])] for name in tables),
    )
    summaries: dict[str, Callable[[pd.DataFrame], str]] = {
        "mean accuracy": lambda of: f"{of.accuracy.mean():.2%}",
        "mean balanced accuracy": lambda of: f"{of.balanced_accuracy.mean():.2%}",
        # A table that mostly gets no rule counts as 1, so that it cannot drag the mean to 0.
        "conditions, geometric mean": lambda of: f"{gmean(of.conditions.clip(lower=1)):.1f}",
    }
    rows = [[title, summary(ours), summary(theirs)] for title, summary in summaries.items()]
    leads = 100 * (ours.accuracy - theirs.accuracy)
    rows.append(["worst table", f"{leads.min():+.2f} points ({leads.idxmin()})", ""])
    rows.append(["CPU time a fit", f"{ours.seconds.mean():.2f} s", ""])
    print_table(HEADER, rows)


def rules() -> None:
    compare(suite.SUITE, "rules", "c50_rules")
    for peer in ("jrip", "hgb"):
        print(f"\nMean accuracy of {peer}: {PEERS.loc[peer].accuracy.mean():.2%}")


def others() -> None:
    compare(suite.OTHERS, "rules", "c50_rules")


def tree() -> None:
    compare(suite.SUITE, "tree", "c50_tree")


def rank() -> None:
    ours = measure(suite.SUITE, rank=True, max_rules=12)
    print_table(
        ["Table", "AUC of `--rank`", "Rules", "Conditions"],
        ([name, f"{of.auc:.3f}", *_cells(of)[1:]] for name, of in ours.iterrows()),
    )
    peers = "13-leaf scikit-learn tree 0.847; boosting 0.896"
    print_table(HEADER, [["mean AUC, 12 rules", f"{ours.auc.mean():.3f}", peers]])


def _cells(figures: pd.Series) -> list[str]:
    return [f"{figures.accuracy:.2%}", f"{figures.rules:.1f}", f"{figures.conditions:.1f}"]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rules, others, tree, rank)}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"no part is called {unknown.pop()}; choose from {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        parts[name]()
