import gc

import pytest

from rulegen.support.garbage import gc_paused


def test_collection_resumes_after_an_error():
    with pytest.raises(KeyError), gc_paused():
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()


def test_a_pause_that_ends_just_as_another_thread_starts_one_leaves_collection_on(monkeypatch):
    first = gc_paused()
    first.__enter__()
    is_enabled = gc.isenabled

    def answer_then_switch_threads():
        answer = is_enabled()
        first.__exit__(None, None, None)
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", answer_then_switch_threads)
        with gc_paused():
            pass
    assert gc.isenabled()
