"""How near `refit` brings rules to what they scored before some columns were scaled or shifted.

Each table is cut at random into three: rules are learned from the first part, refitted to the
second, and scored on the third. The second and third parts have the changed columns.
"""

import logging
import sys
from collections.abc import Callable
from time import process_time

import numpy as np
import pandas as pd

import rulegen
from benchmarks import amount_tables, suite

# The columns that change in each table: its amounts of money or of use.
CLASSES = {
    "churn": [f"total_{time}_{of}" for time in ("day", "eve") for of in ("minutes", "charge")],
    "credit": ["Income", "Expenses", "Assets", "Debt", "Amount", "Price"],
    "default": ["balance", "income"],
    "juice": ["LoyalCH", "PriceDiff", "ListPriceDiff"],
    "mortgage": ["pirat", "hirat", "lvrat"],
    "telco": ["tenure", "monthly_charges", "total_charges"],
}
AMOUNTS = {
    "ames": ["Gr_Liv_Area", "Total_Bsmt_SF", "Garage_Area", "First_Flr_SF", "Sale_Price"],
    "computers": ["speed", "hd", "price"],
    "food": ["totexp"],
    "wage": ["wage"],
}
CHANGES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "none": lambda columns: columns,
    "times 1.3": lambda columns: columns * 1.3,
    "over 100": lambda columns: columns / 100,
    "plus half a deviation": lambda columns: columns + columns.std() / 2,
}
# name: (the tables, how to learn, the figure)
KINDS = {
    "rules": (CLASSES, {}, "accuracy"),
    "ranked": (CLASSES, {"rank": True}, "auc"),
    "balanced": (CLASSES, {"balance": True}, "balanced_accuracy"),
    "scorecard": (CLASSES, {"method": "points"}, "auc"),
    "budget of 10%": (CLASSES, {"flag_at_most": 0.1}, "recall"),
    "adjustments": (AMOUNTS, {}, "r2"),
    "segments": (AMOUNTS, {"method": "rules"}, "r2"),
}


def measure(kind: str, name: str) -> list[dict[str, object]]:
    tables, options, figure = KINDS[kind]
    frame = (suite if tables is CLASSES else amount_tables).load(name)
    part = np.random.RandomState(0).permutation(len(frame)) % 3
    old = rulegen.learn(frame[part == 0], frame.columns[-1], **options)

    def score(rules: rulegen.Rules, table: pd.DataFrame) -> float:
        found = rules.measure(table[part == 2]).metrics
        return getattr(found if figure in ("auc", "r2", "recall") else found.fit, figure)

    lines = []
    for change, changed in CHANGES.items():
        table = frame.assign(**changed(frame[tables[name]]))
        started = process_time()
        new = old.refit(table[part == 1])
        seconds = process_time() - started
        scores = {
            "before": score(old, frame),
            "left": score(old, table),
            "refitted": score(new, table),
        }
        moved = {"moved": len(new.changes), "seconds": seconds}
        lines.append({"kind": kind, "table": name, "change": change} | scores | moved)
    lines[0]["moved on its own rows"] = len(old.refit(frame[part == 0]).changes)
    return lines


if __name__ == "__main__":
    logging.disable()
    kinds = sys.argv[1:] or KINDS
    results = pd.DataFrame(line for k in kinds for name in KINDS[k][0] for line in measure(k, name))
    print(results.round(3).to_string(index=False), "\n")
    means = results.drop(columns="table").groupby(["kind", "change"], sort=False).mean()
    print(means.round(3).to_string())
