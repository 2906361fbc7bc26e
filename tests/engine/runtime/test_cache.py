"""The sizes by which the cache and Undo are bounded."""

import weakref

import numpy as np

from learnscope.engine.core.memory import size_of
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.runtime import cache


def test_an_array_counts_once_and_whole_however_it_is_reached():
    array = np.zeros(1_000)
    assert size_of(array[:10]) == 8_000
    assert size_of({"a": [array, array[5:]], "b": ("name", Variable("x", array), b"123")}) == 8_003


def test_what_is_shared_or_skipped_does_not_count():
    kept, dropped = Variable("x", np.zeros(10)), np.zeros(100)
    assert size_of([kept, dropped], shared_with=(kept,)) == 800
    assert size_of([kept, dropped], skip=(Variable,)) == 800


def test_keys_do_not_keep_large_dropped_tables_alive():
    cache.clear()
    variable = Variable("x", np.zeros(10))
    cache.get_or_compute(variable, lambda: 1)
    reference = weakref.ref(variable)
    del variable
    cache.note_dropped(40 * 2**20)
    assert reference() is not None
    cache.note_dropped(40 * 2**20)
    assert reference() is None
