"""The teacher's boosted trees."""

import numpy as np
import pytest

from rulegen.learning.data.bins import slot_sums
from rulegen.learning.teacher.boosting import BUCKETS, DEPTH, _choose_splits


def test_slot_sums_add_up_each_group():
    slots, groups = np.array([[0, 2], [1, 2], [0, 3]], np.uint8), np.array([0, 0, 1])
    sums = slot_sums(slots, groups, (2, 4), np.array([1.0, 2.0, 4.0]))
    assert sums.tolist() == [[[1, 2, 3, 0], [4, 0, 0, 4]]]


@pytest.mark.parametrize("attributes", [3, 16, 20])
def test_each_row_ends_in_the_leaf_that_its_splits_lead_to(attributes):
    random = np.random.default_rng(attributes)
    buckets = random.integers(BUCKETS, size=(300, attributes), dtype=np.uint8)
    summands = np.array([np.ones(300), random.integers(-3, 4, 300)])
    splits, _, leaves = _choose_splits(buckets, summands, random)
    nodes = np.zeros(300, int)
    for _ in range(DEPTH):
        tested, cuts = np.divmod(splits[nodes], BUCKETS)
        nodes = 2 * nodes + 1 + (buckets[np.arange(300), tested] > cuts)
    assert (nodes - len(splits)).tolist() == leaves.tolist()
