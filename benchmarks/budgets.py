"""What rules within a budget catch on unseen rows, beside a tree, and what constraints cost.

python -m benchmarks.budgets [recall] [others] [precision] [amounts] [constraints] [large]

Neither package has the bank table. To include it, set BANK_CSV to the path of `bank.csv`,
the file of 4,521 rows in UCI's Bank Marketing data.
"""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import rulegen
from benchmarks import suite
from benchmarks.timing import duration, print_table

Loader = Callable[[], pd.DataFrame]
_imbalanced = partial(suite.from_keel, kind="imbalanced")
RARE: dict[str, Loader] = {
    "abalone": partial(_imbalanced, "abalone-17_vs_7-8-9-10"),
    "caravan": partial(suite.from_r, "ISLR", "Caravan", "Purchase"),
    "mortgage": partial(suite.load, "mortgage"),
}
if bank := os.environ.get("BANK_CSV"):  # A call's duration is known only after the call.
    RARE["bank"] = lambda: pd.read_csv(bank, sep=None, engine="python").drop(columns="duration")
OTHERS: dict[str, Loader] = {
    "lending": partial(suite.from_r, "modeldata", "lending_club", "Class"),
    **{name: partial(suite.load, name) for name in ("attrition", "churn", "credit", "default")},
    **{
        name: partial(_imbalanced, name)
        for name in ("abalone19", "car-good", "flare-F", "page-blocks0", "winequality-red-4")
    },
    **{name: partial(_imbalanced, name) for name in ("yeast3", "yeast4")},
}
DIRECTIONS = {
    "credit": {"rising": "Amount,Records,Expenses,Debt", "falling": "Income,Seniority,Assets"},
    "mortgage": {"rising": "pirat,hirat,lvrat,chist,mhist,phist"},
    "telco": {"rising": "monthly_charges", "falling": "tenure"},
}


def splits(frame: pd.DataFrame, seeds: Sequence[int]) -> Iterator[tuple[pd.DataFrame, ...]]:
    for seed in seeds:
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        for train, test in folds.split(frame, frame.iloc[:, -1]):
            yield frame.iloc[train], frame.iloc[test]


def cross_validate(
    frame: pd.DataFrame, seeds: Sequence[int], caught: str | None = None, **options: Any
) -> pd.DataFrame:
    """Each fold's figures, with recall as a share of the column `caught`, if one is named.

    The tree flags exactly the budget, with tied rows counted pro rata.
    """
    target, dummies = frame.columns[-1], pd.get_dummies(frame.iloc[:, :-1])
    is_event = frame[target] == frame[target].value_counts().index[-1]
    stakes = frame[caught] if caught else 1.0
    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=13, min_samples_leaf=20, random_state=0
    )
    folds = []
    for train, test in splits(frame, seeds):
        start = time.process_time()
        rules = rulegen.learn(train, target, **options)
        seconds = time.process_time() - start
        flagged = (rules.score(test.iloc[:, :-1])[f"{target}_rule"] != "else").to_numpy()
        gains = (is_event * stakes)[test.index].to_numpy()
        tree.fit(dummies.loc[train.index], is_event[train.index])
        scores = tree.predict_proba(dummies.loc[test.index])[:, 1]
        folds.append(
            {
                "recall": gains[flagged].sum() / gains.sum(),
                "flagged": flagged.mean(),
                "hits": is_event[test.index][flagged].sum() / len(test),
                "conditions": rules.training.conditions,
                "tree": _caught(scores, gains, options.get("flag_at_most", 1)),
                "seconds": seconds,
            }
        )
    return pd.DataFrame(folds)


def _caught(scores: np.ndarray, gains: np.ndarray, share: float) -> float:
    leaves = pd.Series(gains).groupby(-scores).agg(["size", "sum"]).cumsum()
    return float(
        np.interp(share * len(gains), [0, *leaves["size"]], [0, *leaves["sum"]]) / gains.sum()
    )


def compare(tables: dict[str, Loader], seeds: Sequence[int], share: float) -> None:
    found = {
        name: cross_validate(load(), seeds, flag_at_most=share) for name, load in tables.items()
    }
    found["mean"] = pd.concat(found.values())
    header = ["Table", f"Recall at {share:.0%}", "Flagged", "Conditions", "At most", "Tree", "CPU"]
    print_table(header, (_row(name, folds) for name, folds in found.items()))


def _row(name: str, folds: pd.DataFrame) -> list[object]:
    mean = folds.mean()
    sizes = f"{mean.conditions:.1f}", folds.conditions.max()
    ours = f"{mean.recall:.3f}", f"{mean.flagged:.2%}"
    return [name, *ours, *sizes, f"{mean.tree:.3f}", duration(mean.seconds)]


def recall() -> None:
    compare(dict(sorted(RARE.items())), (0, 1, 2), 0.05)


def others() -> None:
    for share in (0.05, 0.15):
        compare(OTHERS, (0,), share)


def precision() -> None:
    """Ask for about twice and four times each table's own rate of events."""
    tables = {
        name: (RARE | OTHERS)[name] for name in ("mortgage", "lending", "attrition", "credit")
    }

    def rows() -> Iterator[list[object]]:
        for name, load in tables.items():
            frame = load()
            rate = frame.iloc[:, -1].value_counts(normalize=True).iloc[-1]
            for least in (round(min(multiple * rate, 0.8), 2) for multiple in (2, 4)):
                mean = cross_validate(frame, (0,), min_precision=least).mean()
                unseen = f"{mean.hits / mean.flagged:.1%}" if mean.flagged else "-"
                yield [name, f"{least:.0%}", unseen, f"{mean.recall:.3f}", f"{mean.conditions:.1f}"]

    print_table(["Table", "Asked", "Precision", "Recall", "Conditions"], rows())


def amounts() -> None:
    """Decline at most a tenth, and catch the most bad debt."""

    def rows() -> Iterator[list[str]]:
        for name, column in {"lending": "funded_amnt", "credit": "Amount"}.items():
            measure = partial(cross_validate, OTHERS[name](), (0,), flag_at_most=0.1)
            ours, plain = (measure(caught=column, amount=each).mean() for each in (column, None))
            shares = ours.recall, ours.flagged, plain.recall, ours.tree
            yield [name, *(f"{share:.1%}" for share in shares)]

    print_table(["Table", "Amount caught", "Flagged", "Without `--amount`", "Tree"], rows())


def constraints() -> None:
    def figures(frame: pd.DataFrame, **options: Any) -> str:
        plain, ranked = (rulegen.learn(frame, folds=5, rank=r, **options) for r in (False, True))
        return f"{plain.folds.fit.accuracy:.1%}, {ranked.folds.auc:.3f}"

    def row(name: str) -> list[str]:
        settings = ({}, DIRECTIONS[name], {"min_cases": 100})
        return [name, *(figures(suite.load(name), **options) for options in settings)]

    header = ["Accuracy, and AUC with `--rank`", "Free", "Directions", "`--min-cases 100`"]
    print_table(header, map(row, DIRECTIONS))


def large() -> None:
    """Time a million rows of 20 columns, and count what the rules flag among as many new ones."""
    train, test = suite.planted(1_000_000), suite.planted(1_000_000, seed=1)

    def row(share: float) -> list[object]:
        start = time.perf_counter()
        rules = rulegen.learn(train, "label", positive="yes", flag_at_most=share)
        seconds = time.perf_counter() - start
        flagged = (rules.score(test)["label_outcome"] == "yes").to_numpy()
        right = (test["label"][flagged] == "yes").mean()
        return [f"{share:.1%}", duration(seconds), f"{flagged.mean():.3%}", f"{right:.1%}"]

    print_table(["Budget", "Time", "Flagged", "Precision (90% at best)"], map(row, (0.001, 0.05)))


if __name__ == "__main__":
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    parts = {p.__name__: p for p in (recall, others, precision, amounts, constraints, large)}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"no part is called {unknown.pop()}; choose from {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        parts[name]()
