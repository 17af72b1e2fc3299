"""The peers of the additive learner, from the PyPI packages of the `bench` group."""

import warnings

import fastsparsegams
import numpy as np
import pandas as pd
from cubist import Cubist
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score

warnings.simplefilter("ignore")
STEPS = 20


def inputs(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns before the target, with plain names and values, which every peer can read."""
    columns = {}
    for at, (_, cells) in enumerate(frame.iloc[:, :-1].items()):
        if pd.api.types.is_numeric_dtype(cells):
            columns[f"x{at}"] = cells.to_numpy(float)
        else:
            codes, values = pd.factorize(cells, use_na_sentinel=False)
            names = np.array([f"v{code}" for code in range(len(values))], object)
            columns[f"x{at}"] = pd.Series(names[codes], dtype=object)
    return pd.DataFrame(columns)


def fit_optbinning(X: pd.DataFrame, y: np.ndarray) -> Scorecard:
    binning = BinningProcess(list(X), categorical_variables=list(X.select_dtypes(object)))
    return Scorecard(binning, LogisticRegression(max_iter=1000)).fit(X, y)


def fit_cubist(X: pd.DataFrame, y: np.ndarray) -> Cubist:
    return Cubist(unbiased=True, random_state=0).fit(X, y)


def optbinning(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, tuple[float, float]]:
    X, y, rows = *_two_classes(train, test), len(train)
    card = fit_optbinning(X[:rows], y[:rows])
    bands = int((card.table("detailed")["Count"] > 0).sum()) - X.shape[1]
    return {"optbinning": (roc_auc_score(y[rows:], card.predict_proba(X[rows:])[:, 1]), bands)}


def fastsparse(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """Best-subset logistic regression on up to 32 steps a number, and on single categories."""
    X, y, rows = *_two_classes(train, test), len(train)
    steps = [pd.get_dummies(X.select_dtypes(object).assign(constant="1")).to_numpy(), X.isna()]
    for _, cells in X.select_dtypes(float).items():
        steps.append(cells.to_numpy()[:, None] > cells[:rows].quantile(np.arange(32) / 32).unique())
    Z = np.hstack(steps).astype(float)
    Z = Z[:, Z[:rows].std(axis=0) > 0]
    path = fastsparsegams.fit(
        np.array(Z[:rows], order="F"),
        2.0 * y[:rows] - 1,
        loss="Exponential",
        algorithm="CDPSI",
        max_support_size=STEPS + 5,
    )
    sizes = np.array(path.support_size[0])
    best = np.flatnonzero(sizes <= STEPS)[-1]
    scores = Z[rows:] @ path.coeffs[0][:, [best]].toarray().ravel()
    return {"fastsparse": (roc_auc_score(y[rows:], scores), sizes[best])}


def cubist(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, tuple[float, float]]:
    X, rows = inputs(pd.concat([train, test])), len(train)
    X = X.fillna(X[:rows].median(numeric_only=True))
    for name, cells in X.select_dtypes(object).items():  # it refuses a value that it has not seen
        X[name] = cells.where(cells.isin(cells[:rows]), cells[:rows].mode()[0])
    model = fit_cubist(X[:rows], train.iloc[:, -1].to_numpy())
    return {"Cubist": (r2_score(test.iloc[:, -1], model.predict(X[rows:])), len(model.splits_))}


def _two_classes(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    both = pd.concat([train, test])
    return inputs(both), pd.factorize(both.iloc[:, -1])[0]


PEERS = {"scorecards": [optbinning, fastsparse], "amounts": [cubist]}
