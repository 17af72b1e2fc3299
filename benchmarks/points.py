"""Measures the additive learner on unseen rows: scorecards by AUC, and amounts by R².

    python -m benchmarks.points {scorecards,amounts} [--others] [--run-peers]

Each figure is a mean over five folds. Sizes are geometric means over the tables. The peers'
figures come from points_peers.csv, unless --run-peers asks to fit the peers again.
"""

import argparse
import logging
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

import rulegen
from benchmarks import amount_tables, suite
from rulegen.model.expressions import Constant

SCORECARDS = [
    *("attrition", "chess", "churn", "credit", "german", "juice", "magic", "mortgage"),
    *("mushroom", "spambase", "telco", "tictactoe"),
]
# A second set, as a check that what works on the first is not particular to it.
# name: (R package, table, target, the columns that are dropped)
OTHER_SCORECARDS = {
    "alzheimers": ("modeldata", "ad_data", "Class", []),
    "arrests": ("carData", "Arrests", "released", []),
    "caravan": ("ISLR", "Caravan", "Purchase", []),
    "cards": ("AER", "CreditCard", "card", ["share", "expenditure"]),
    "cells": ("modeldata", "cells", "class", []),
    "college": ("ISLR", "College", "Private", []),
    "default": ("ISLR", "Default", "default", []),
    "insurance": ("AER", "HealthInsurance", "insurance", []),
    "lending": ("modeldata", "lending_club", "Class", []),
    "remote": ("modeldata", "stackoverflow", "Remote", []),
    "smokers": ("AER", "SmokeBan", "smoker", []),
    "swiss": ("AER", "SwissLabor", "participation", []),
}
Pair = tuple[pd.DataFrame, pd.DataFrame]
Figures = dict[str, tuple[float, float]]  # for each way of predicting: its score and its size


def scorecard_folds(name: str) -> Iterator[Pair]:
    if name in SCORECARDS:
        frame = suite.load(name)
    else:
        *source, dropped = OTHER_SCORECARDS[name]
        frame = suite.from_r(*source).drop(columns=dropped)
    kept = np.random.RandomState(0).permutation(len(frame))[: amount_tables.MOST_ROWS]
    frame = frame.iloc[np.sort(kept)]
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(
        frame, frame.iloc[:, -1]
    ):
        yield frame.iloc[train], frame.iloc[test]


def scorecard(train: pd.DataFrame, test: pd.DataFrame) -> Figures:
    """The AUC of the total and of its bands' score, and the number of bands with points."""
    rules = rulegen.learn(train, method="points")
    points, decision = rules.book.decisions
    is_positive = test.iloc[:, -1].str.lower() == str(decision.type.outcomes[0]).lower()
    scored, bands = rules.score(test), len(points.rules) - 1
    return {
        "rulegen": (roc_auc_score(is_positive, scored[f"{points.name}_outcome"]), bands),
        "rulegen, banded": (roc_auc_score(is_positive, scored[f"{decision.name}_score"]), bands),
    }


def amount(train: pd.DataFrame, test: pd.DataFrame) -> Figures:
    """R², with the number of conditions, and with the number of those rules that give a rate."""
    rules = rulegen.learn(train, numeric=train.columns[-1])
    (decision,) = rules.book.decisions
    r2 = r2_score(test.iloc[:, -1], rules.score(test)[f"{decision.name}_outcome"])
    rates = sum(not isinstance(rule.outcome, Constant) for rule in decision.rules)
    return {"rulegen": (r2, rules.training.conditions), "rulegen, rates": (np.nan, rates)}


def measure(kind: str, names: list[str], run_peers: bool) -> pd.DataFrame:
    learners = [scorecard if kind == "scorecards" else amount]
    if run_peers:
        from benchmarks.points_peers import PEERS

        learners += PEERS[kind]
    rows = []
    for name in names:
        is_amount = kind == "amounts"
        pairs = (
            amount_tables.folds(amount_tables.load(name)) if is_amount else scorecard_folds(name)
        )
        for pair in pairs:
            for learner in learners:
                start = time.process_time()
                figures = learner(*pair)
                seconds = time.process_time() - start
                rows += [(name, each, *pair, seconds) for each, pair in figures.items()]
    results = pd.DataFrame(rows, columns=["table", "learner", "score", "size", "seconds"])
    return results.groupby(["table", "learner"], as_index=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["scorecards", "amounts"])
    parser.add_argument("--others", action="store_true", help="use the second set of tables")
    parser.add_argument("--run-peers", action="store_true", help="fit the peers again")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    sets = {
        "scorecards": (SCORECARDS, OTHER_SCORECARDS),
        "amounts": (amount_tables.AMOUNTS, amount_tables.OTHER_AMOUNTS),
    }
    names = list(sets[arguments.kind][arguments.others])
    results = measure(arguments.kind, names, arguments.run_peers)
    if not arguments.run_peers:
        peers = pd.read_csv(Path(__file__).with_name("points_peers.csv"), comment="#")
        wanted = (peers.pop("kind") == arguments.kind) & peers["table"].isin(names)
        results = pd.concat([results, peers[wanted]])
    for figure, places in (("score", 4), ("size", 1)):
        print(results.pivot_table(figure, "table", "learner").round(places).to_csv(sep="\t"))
    means = {"score": "mean", "size": _geometric_mean, "seconds": "mean"}
    print(results.groupby("learner").agg(means).round(4))


def _geometric_mean(sizes: pd.Series) -> float:
    return float(np.exp(np.log(sizes.clip(lower=0.2)).mean()))  # 0.2 is one rule in five folds


if __name__ == "__main__":
    main()
