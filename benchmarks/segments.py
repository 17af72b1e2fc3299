"""Measures segments of an amount, by `rules` and by `tree`, beside a CART of 13 leaves.

    python -m benchmarks.segments [--others] [--method rules]

It prints each table's R² on unseen rows, as the mean over five folds.
"""

import argparse
import logging
import time

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import rulegen
from benchmarks.amount_tables import AMOUNTS, OTHER_AMOUNTS, folds, load

METHODS = ("rules", "tree", "cart")


def segments(method: str, train: pd.DataFrame, test: pd.DataFrame) -> tuple[float, int, int]:
    """R² on the test rows, and the number of segments and of conditions."""
    rules = rulegen.learn(train, method=method, numeric=train.columns[-1])
    return rules.measure(test).r2, rules.training.rules + 1, rules.training.conditions


def cart(train: pd.DataFrame, test: pd.DataFrame) -> tuple[float, int, int]:
    """The same for scikit-learn's tree on one-hot columns, with leaves of 20 rows or more."""
    X = pd.get_dummies(pd.concat([train, test]).iloc[:, :-1]).to_numpy(float)
    model = DecisionTreeRegressor(max_leaf_nodes=13, min_samples_leaf=20, random_state=0)
    tree = model.fit(X[: len(train)], train.iloc[:, -1]).tree_
    depths = tree.compute_node_depths()[tree.children_left < 0] - 1
    return r2_score(test.iloc[:, -1], model.predict(X[len(train) :])), len(depths), depths.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--others", action="store_true", help="use the second set of tables")
    parser.add_argument("--method", choices=METHODS, action="append")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    rows = []
    for name in OTHER_AMOUNTS if arguments.others else AMOUNTS:
        for pair in folds(load(name)):
            for method in arguments.method or METHODS:
                start = time.process_time()
                figures = cart(*pair) if method == "cart" else segments(method, *pair)
                rows.append((name, method, *figures, time.process_time() - start))
    columns = ["table", "method", "R²", "segments", "conditions", "seconds"]
    results = pd.DataFrame(rows, columns=columns)
    print(results.pivot_table("R²", "table", "method").round(3), end="\n\n")
    print(np.round(results.drop(columns="table").groupby("method").mean(), 4))


if __name__ == "__main__":
    main()
