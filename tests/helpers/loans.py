"""A table of loans with weights and blanks, a policy for it, and the same figures in pandas."""

from datetime import date, timedelta
from functools import cache
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from tests.helpers import engines

POLICY = """
input rate: number
input income: number
decide sum points: number
  base: always 600
  dear: if rate > 12 then -40
  scaled: if rate > 8 then -rate
  rich: if income > 70 then 15
decide action: decline, refer, accept
  low: if points < 540 then decline
  poor: if income < 25 then decline
  mid: if points < 590 then refer
  else accept
"""
ASKED = {"event": "status = bad", "amount": "Loan Size", "weight": "w"}
ASKED["profit"] = "if(status = bad, -0.5, 0.1) * `Loan Size`"
COLUMNS = {"rate": "number", "income": "number", "status": "text", "Loan Size": "number"}
COLUMNS |= {"region": "text", "issued": "date", "w": "number"}


@cache
def loans():
    rng, size = np.random.default_rng(1), 400
    rate = rng.integers(4, 26, size).astype(float)
    frame = pd.DataFrame(
        {
            "rate": rate,
            "income": rng.integers(10, 100, size).astype(float),
            "status": np.where(rng.random(size) < rate / 60, "bad", "good"),
            "Loan Size": rng.integers(100, 9000, size) / 4,
            "region": rng.choice(
                ["east", "North", "NORTH", "sud", "süd"], size, p=[0.2, 0.3, 0.1, 0.2, 0.2]
            ),
            "issued": [date(2023, 11, 1) + timedelta(int(n)) for n in rng.integers(0, 90, size)],
        }
    )
    frame = frame.mask(rng.random(frame.shape) < 0.08)
    return frame.assign(w=rng.choice([0, 0.5, 1, 2, 7], size))


@pytest.fixture(params=["frame", "file", *engines.each("sqlite", "duckdb", "postgres", "mysql")])
def source(request, tmp_path, monkeypatch):
    """The options that give the loans as a frame, a file of many batches, or a database's table."""
    if request.param == "frame":
        return {"data": loans()}
    if request.param == "file":
        monkeypatch.setattr("rulegen.tables.read.delimited.BLOCK_BYTES", 4000)
        loans().to_csv(tmp_path / "loans.csv", index=False)
        return {"data": tmp_path / "loans.csv"}
    database = engines.started(request.param)
    cells = loans().astype(object)
    database.load("loans", COLUMNS, cells.where(cells.notna(), None).to_numpy().tolist())
    monkeypatch.setattr("rulegen.metrics.rows.read", None)  # no row may be read
    return {"data": "loans", "db": engines.url_of(database)}


def decided(cut=540, dear=-40):
    """The loans with the policy's points, each rule's condition, and the rule that decides."""
    t = loans().copy()
    t["base"], t["dear"], t["scaled"], t["rich"] = True, t.rate > 12, t.rate > 8, t.income > 70
    t["points"] = 600 + dear * t.dear - t.rate.where(t.scaled, 0) + 15 * t.rich
    t["low"], t["poor"], t["mid"] = t.points < cut, t.income < 25, t.points < 590
    t["rule"] = np.select([t.low, t.poor, t.mid], ["low", "poor", "mid"], "else")
    t["action"] = t.rule.map(
        {"low": "decline", "poor": "decline", "mid": "refer", "else": "accept"}
    )
    t["bad"], t["good"] = t.status == "bad", t.status == "good"
    t["profit"] = t.w * np.where(t.bad, -0.5, 0.1) * t["Loan Size"]
    t["group"] = t.region.replace("NORTH", "North")
    return t


def totals(part, whole):
    """The figures of some rows, by their keys in the JSON."""
    known, money = part.w[part.bad | part.good], part.w * part["Loan Size"]
    events, all_events = part.w[part.bad].sum(), whole.w[whole.bad].sum()
    found = {"cases": part.w.sum(), "share": part.w.sum() / whole.w.sum(), "events": events}
    found |= {"event_share": events / all_events, "profit": part.profit.sum()}
    found |= {"amount": money.sum(), "event_amount": money[part.bad].sum()}
    if not known.sum():
        return found | {"event_rate": None, "event_rate_low": None, "event_lift": None}
    rate, n, z = (
        events / known.sum(),
        known.sum() ** 2 / (known**2).sum(),
        NormalDist().inv_cdf(0.975),
    )
    ends = np.sort(np.roots([n + z * z, -2 * n * rate - z * z, n * rate * rate]))
    found |= {"event_rate": rate, "event_rate_low": ends[0], "event_rate_high": ends[1]}
    return found | {"event_lift": rate * whole.w[whole.bad | whole.good].sum() / all_events}


def check(found, part, whole, prefix="", least=6):
    """Hold the figures in some JSON, at `least` so many, to those of the rows."""
    expected = {prefix + k: v for k, v in totals(part, whole).items() if prefix + k in found}
    assert len(expected) >= least
    assert {key: found[key] for key in expected} == pytest.approx(expected)
