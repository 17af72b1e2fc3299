import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.decomposition._factor_analysis import _ortho_rotation

import rulegen
from rulegen import RulegenError, pca

PUBLISHED = [
    [0.286, 0.331, 0.323, 0.299, 0.261, 0.309, 0.344, 0.348, 0.346, 0.303],
    [0.445, 0.241, -0.166, -0.359, -0.506, 0.409, 0.253, 0.032, -0.165, -0.268],
    [0.195, 0.335, 0.442, 0.374, 0.130, -0.083, -0.172, -0.290, -0.322, -0.522],
]


def scores(found, frame):
    """From the text of the file, as someone who loads it would get them."""
    scored = rulegen.parse(str(found.rules)).score(frame, derived=True)
    return scored[list(found.components)].to_numpy()


def test_the_ratings_study(examples):
    found = pca(examples / "ratings.csv")
    assert found.eigenvalues[:3] == pytest.approx([6.83, 1.76, 0.755], abs=0.005)
    assert found.cumulative[:3] == pytest.approx([0.683, 0.859, 0.934], abs=0.0006)
    assert found.vectors * [[1], [-1], [-1]] == pytest.approx(np.array(PUBLISHED), abs=0.0006)
    assert found.loadings == pytest.approx(found.vectors * np.sqrt(found.eigenvalues[:3, None]))
    assert found.communalities == pytest.approx((found.loadings**2).sum(axis=0))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_breast_cancer])
def test_it_agrees_with_scikit_learn(load, scale):
    frame = load(as_frame=True).data
    numbers = (frame / frame.std() if scale else frame).to_numpy()
    theirs = PCA(6, svd_solver="full").fit(numbers)
    found = pca(frame, components=6, scale=scale)
    assert found.eigenvalues[:6] == pytest.approx(theirs.explained_variance_, rel=1e-8)
    assert found.shares[:6] == pytest.approx(theirs.explained_variance_ratio_, rel=1e-8)
    assert found.vectors == pytest.approx(theirs.components_, abs=6e-5)
    errors = (scores(found, frame) - theirs.transform(numbers)) / np.sqrt(found.eigenvalues[:6])
    assert np.abs(errors).max() < 0.005


@pytest.mark.parametrize("scale", [True, False])
def test_the_written_numbers_suit_the_scale_of_the_data(scale):
    x, y, z = np.random.default_rng(0).normal(size=(3, 200))
    frame = pd.DataFrame({"big": 1e6 + x, "tiny": 1e-6 * (5 + x + y), "twin": x + z / 1000})
    found = pca(frame, components=3, scale=scale)
    values = scores(found, frame)
    assert values.var(axis=0, ddof=1) == pytest.approx(found.eigenvalues, rel=2e-3, abs=0)
    assert np.abs(values.mean(axis=0) / values.std(axis=0)).max() < 2e-3
    assert found.communalities == pytest.approx([1, 1, 1], abs=2e-3)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (1, 0, 2)])
def test_signs_do_not_flip(order):
    found = pca(pl.DataFrame({"a": [1, 2, 3], "b": [2, 4, 6]})[list(order)])
    assert "  center 2, 4\n  scale 1, 2\n  pc1: 0.7071, 0.7071\n" in str(found.rules)


def test_row_order_changes_nothing():
    frame = datasets.load_wine(as_frame=True).data
    assert pca(frame).to_dict() == pca(frame.sample(frac=1, random_state=0)).to_dict()


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"variance": 0.8}, ("pc1", "pc2")),
        ({"variance": 1}, tuple(f"pc{n}" for n in range(1, 11))),
        ({"components": 1}, ("pc1",)),
        ({"names": "liking, age"}, ("liking", "age")),
        ({"names": ["pc2"], "components": 2}, ("pc2", "pc3")),
    ],
)
def test_how_many_are_kept_and_their_names(examples, options, names):
    assert pca(examples / "ratings.csv", **options).components == names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variance": 90}, "a share from 0 to 1, not `90`"),
        ({"variance": 0.9, "components": 2}, "both say how many"),
        ({"components": 0}, "a whole number from 1"),
        ({"components": 4}, "cannot keep 4 components: there are only 3"),
        ({"components": 1, "names": "a,b"}, "`names` has 2 for 1 component"),
        ({"names": "a,A"}, "has `A` twice"),
        ({"names": "a,"}, "a blank name"),
        ({"names": "Output"}, "`Output` is one of the inputs"),
        ({"correlations": True}, "is square, and this has 8 rows and 4 columns"),
        ({"correlations": True, "scale": False}, "cannot go with"),
    ],
)
def test_bad_requests(examples, options, message):
    with pytest.raises(RulegenError, match=message):
        pca(examples / "staff.csv", **options)


def test_a_component_that_never_varies_is_refused():
    frame = pl.DataFrame({"a": [1.1, 2.3, 4.7, 3], "b": [5.2, 1, 2.9, 2]})
    with pytest.raises(RulegenError, match="there are only 2"):
        pca(frame.with_columns(total=pl.col("a") + pl.col("b")), components=3)


@pytest.mark.parametrize("shape", ["bare", "labelled", "triangle", "reordered"])
def test_a_correlation_matrix_gives_the_same_tables(examples, tmp_path, shape):
    matrix = pd.read_csv(examples / "ratings.csv", index_col=0).corr()
    shapes = {"triangle": matrix.where(np.tri(10, dtype=bool)), "reordered": matrix[::-1]}
    shapes.get(shape, matrix).to_csv(tmp_path / "matrix.csv", index=shape != "bare")
    found = pca(tmp_path / "matrix.csv", correlations=True)
    assert str(found) == str(pca(examples / "ratings.csv")).replace(" over 100 rows", "")
    assert found.rules.book.statements[-1].center is None


def test_part_of_a_correlation_matrix():
    matrix = pl.DataFrame(
        {"a": [1, 0.5, 0.2], "b": [0.5, 1, 0.1], "c": [0.2, 0.1, 1]}, strict=False
    )
    assert pca(matrix, "c,a", correlations=True).eigenvalues == pytest.approx([1.2, 0.8])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,.5\n.4,1", "`a` with `b` differs across the diagonal\n  --> m.csv:2"),
        ("a,b\n1,.5\n.5,2", "`b` with itself is not 1\n  --> m.csv:3"),
        ("a,b\n1,5\n5,1", "not between -1 and 1"),
        ("a,b\n1,\n,1", "`a` with `b` is blank"),
        ("a,b,c\n1,.9,.9\n.9,1,-.9\n.9,-.9,1", "no table has these correlations"),
    ],
)
def test_bad_correlation_matrices(tmp_path, text, message):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(RulegenError, match=message.replace("m.csv", ".*m.csv")):
        pca(tmp_path / "m.csv", correlations=True)


def traits(rows=400, seed=0):
    """Twelve columns: four each for three hidden traits, the second two a little related."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(rows, 3)) @ [[1, 0, 0], [0, 1, 0.3], [0, 0, 1]]
    cells = np.repeat(hidden * [1.4, 1.1, 0.8], 4, axis=1) + random.normal(size=(rows, 12))
    return pl.DataFrame(cells * np.arange(1, 13), [f"{t}{n}" for t in "abc" for n in range(4)])


@pytest.mark.parametrize("scale", [True, False])
def test_rotated_loadings_are_those_of_another_varimax(scale):
    plain, found = (pca(traits(), components=3, rotate=on, scale=scale) for on in (False, True))
    values, vectors = np.linalg.eigh((np.corrcoef if scale else np.cov)(traits().to_numpy().T))
    loadings = (vectors * np.sqrt(values))[:, -3:]
    lengths = np.linalg.norm(loadings, axis=1)
    peer = _ortho_rotation(loadings / lengths[:, None], tol=1e-14, max_iter=5000) * lengths
    peer = peer[np.argsort(-(peer**2).sum(axis=1))]
    assert abs(found.loadings) == pytest.approx(abs(peer), abs=1e-4)
    assert found.communalities == pytest.approx(plain.communalities, abs=2e-3)
    assert found.variances.sum() == pytest.approx(plain.variances.sum())


def test_rotated_components_are_uncorrelated_and_have_their_loadings():
    found = pca(frame := traits(), components=3, rotate=True)
    values = scores(found, frame)
    assert np.cov(values.T) == pytest.approx(np.diag(found.variances), abs=0.005)
    assert np.corrcoef(values.T, frame.to_numpy().T)[:3, 3:] == pytest.approx(
        found.loadings, abs=1e-3
    )
    assert str(pca(frame.reverse(), components=3, rotate=True).rules) == str(found.rules)


def test_comments_say_what_each_rotated_component_follows():
    found = pca(traits(), names="x,y,z", rotate=True)
    for name, trait in zip("xyz", "abc", strict=True):
        assert re.search(rf"# {name} rises with ({trait}\d(, |\.\n)){{4}}", str(found.rules))
    assert "rotated  variance" in str(found)


def test_rotating_one_component_changes_nothing():
    plain, found = (pca(traits(), components=1, rotate=on) for on in (False, True))
    assert found.vectors == pytest.approx(plain.vectors)


def test_a_note_counts_the_components_above_noise(caplog):
    pca(traits())
    assert "but only 3 stand above noise; `components=3`" in caplog.text
    pca(pl.DataFrame(np.random.default_rng(0).normal(size=(30, 40))))
    assert "but none stands above noise" in caplog.text
    caplog.clear()
    pca(traits(), variance=0.9)
    assert "noise" not in caplog.text
