import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlexam import parallel
from mlexam.parallel import in_parallel, in_parallel_with


def test_results_keep_their_order():
    assert list(in_parallel(abs, range(0, -200, -1), 3)) == list(range(200))


def test_other_processes_make_their_own_context_and_this_one_works_too():
    owners = set(in_parallel_with(os.getpid(), os.getpid, max, [0] * 100, 2, 5))
    assert os.getpid() in owners
    assert len(owners) == 2


def test_the_first_fault_is_reported_whichever_process_meets_it():
    with pytest.raises(ValueError, match="first"):
        list(in_parallel(int, ["1", "first", *["later"] * 20], 2))


def test_no_more_processes_are_asked_for_than_windows_allows(monkeypatch):
    asked = []
    monkeypatch.setattr(parallel, "ProcessPoolExecutor", lambda count, *_: asked.append(count) or ThreadPoolExecutor(1))
    assert list(in_parallel(abs, [-1], 128)) == [1]
    assert asked == [60]
