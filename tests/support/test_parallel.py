import threading

import pytest

from rulegen.support.parallel import one_ahead


def test_items_come_in_order_and_an_error_in_its_turn():
    def items():
        yield from (None, 1, 2)
        raise ValueError("the fourth")

    made = one_ahead(items())
    assert [next(made) for _ in range(3)] == [None, 1, 2]
    with pytest.raises(ValueError, match="the fourth"):
        next(made)


def test_only_one_item_is_made_ahead_and_the_thread_ends_with_the_reader():
    items, before = iter(range(10)), set(threading.enumerate())
    made = one_ahead(items)
    assert next(made) == 0
    made.close()
    assert next(items) == 2
    assert set(threading.enumerate()) <= before
