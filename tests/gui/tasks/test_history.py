import gc
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnscope.engine.data import edits
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.gui.tasks import history
from learnscope.gui.tasks.document import Document

ROWS, COLUMNS = 20_000, 10
COLUMN_BYTES = 8 * ROWS
TABLE_BYTES = COLUMNS * COLUMN_BYTES


def with_table(monkeypatch, tables_allowed):
    monkeypatch.setattr(history, "MOST_BYTES", int(tables_allowed * TABLE_BYTES))
    monkeypatch.setattr(cache, "_MOST_DROPPED", TABLE_BYTES // 2)
    columns = (Variable(f"x{n}", np.arange(ROWS) % (n + 2.0)) for n in range(COLUMNS))
    data = TableSource(id="t", title="t", table=DataTable(tuple(columns)))
    return Document(Project("data").opened(data), None)


def edit(document, how, *arguments):
    document.commit(document.project.changed(how(document.project.data, *arguments)))


def steps_back(document):
    count = 0
    while document.history.can_undo:
        document.history.undo()
        count += 1
    return count


@pytest.mark.parametrize(("tables_allowed", "steps"), [(3.5, 3), (0.5, 1)])
def test_old_tables_are_let_go_by_the_history_and_the_cache(monkeypatch, tables_allowed, steps):
    document, columns = with_table(monkeypatch, tables_allowed), []
    for _ in range(8):
        run_to_end(final_result(document.project.run()))
        columns.append(weakref.ref(document.project.data.table.variables[0].values))
        edit(document, edits.delete_rows, [0])
    gc.collect()
    # The first table stays as what was last saved.
    assert sum(column() is not None for column in columns[1:]) == steps
    assert steps_back(document) == steps
    assert len(document.project.data.table) == ROWS - 8 + steps


def test_columns_that_steps_share_count_once(monkeypatch):
    document = with_table(monkeypatch, 1)
    for row in range(8):
        edit(document, edits.set_cells, row, 0, [["7"]])
    assert steps_back(document) == 8


def test_cached_arrays_count(monkeypatch):
    document = with_table(monkeypatch, 4.5)
    for _ in range(5):
        assert all(each.as_categories.levels for each in document.project.data.table.variables)
        edit(document, edits.delete_rows, [0])
    assert steps_back(document) == 2


def test_a_drag_is_one_step_and_steps_are_counted(monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 3)
    document = Document(Project(), None)
    for drag in range(5):
        document.set_in_gesture(True)
        for move in (1, 2):
            document.commit(document.project.changed({"seed": 10 * drag + move}))
        document.set_in_gesture(False)
    assert (steps_back(document), document.project.study.seed) == (3, 12)


@given(st.lists(st.sampled_from(["change", "undo", "redo"]), max_size=20))
def test_undo_and_redo_move_along_one_line_of_states(moves):
    document, seeds, place = Document(Project(), None), [1], 0
    for seed, move in enumerate(moves, 2):
        if move == "change":
            document.commit(document.project.changed({"seed": seed}))
            place += 1
            seeds[place:] = [seed]
        else:
            getattr(document.history, move)()
            place = max(place - 1, 0) if move == "undo" else min(place + 1, len(seeds) - 1)
        assert document.project.study.seed == seeds[place]
        assert document.history.can_redo == (place + 1 < len(seeds))
