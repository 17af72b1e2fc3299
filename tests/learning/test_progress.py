import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import rulegen
from rulegen.support.progress import listening

random = np.random.default_rng(0)
x, y = random.random((2, 90)).round(2)
AMOUNTS = pl.DataFrame({"x": x, "y": y, "z": (x + y + random.normal(0, 0.1, 90)).round(2)})
CLASSES = AMOUNTS.with_columns(z=pl.col("z") > 1.2)
LEARNERS = [
    *((CLASSES, {"method": m}) for m in ("rules", "tree", "id3", "prism", "points")),
    *((AMOUNTS, {"method": m}) for m in ("rules", "tree", "points")),
    (CLASSES, {"rank": True}),
    (CLASSES, {"flag_at_most": "20%"}),
    (CLASSES, {"method": "tree", "folds": 3}),
]


class CancelledError(Exception):
    pass


@pytest.mark.parametrize(("table", "options"), LEARNERS)
def test_every_learner_reports_a_share_that_rises_to_one(table, options):
    heard = []
    with listening(lambda *report: heard.append(report)):
        rulegen.learn(table, "z", **options)
    labels, shares = zip(*heard, strict=True)
    assert set(labels) == {"Learning the rules"}
    assert list(shares) == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert any(0 < share < 1 for share in shares)


def test_a_listener_cancels_learning_in_its_own_thread_only():
    heard, is_half_way, may_go_on = [], threading.Event(), threading.Event()

    def cancel(label, done):
        heard.append(done)
        if done > 0.2:
            is_half_way.set()
            may_go_on.wait(60)
            raise CancelledError

    def learn():
        with listening(cancel):
            rulegen.learn(CLASSES, "z")

    with ThreadPoolExecutor(1) as pool:
        cancelled = pool.submit(learn)
        assert is_half_way.wait(60)
        count, beside = len(heard), rulegen.learn(CLASSES, "z", method="tree")
        may_go_on.set()
        with pytest.raises(CancelledError):
            cancelled.result()
        assert pool.submit(rulegen.learn, CLASSES, "z", method="tree").result().text == beside.text
    assert len(heard) == count
