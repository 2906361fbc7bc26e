"""The menu of a column of the grid."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data import edits
from learnscope.engine.data.table_source import TableSource, own_codes, set_baseline, set_codes
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.settings.base import Changes
from learnscope.gui.results.grid_model import GridModel
from learnscope.gui.style.theme import scaled
from learnscope.gui.style.widgets import elided

Option = TypeVar("Option")
_ROLES = {"response": N_("Response"), "predictor": N_("Predictor"), "ignored": N_("Ignored")}
_SPLIT_ROLES = {"group": N_("Split by This Group"), "time": N_("Split by This Time")}
_MAX_LEVELS = 200
_LEVEL_WIDTH = 320


class ColumnMenu(QMenu):
    """Sorts the grid's model itself, and leaves changes to the data to `edit_requested`."""

    edit_requested = Signal(object)
    """With a function from the data to the settings that the edit changes."""
    editor_requested = Signal(str)
    """With the name of a derived column, or an empty one for a new column."""

    def __init__(self, cells: GridModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._cells = cells

    def fill(self, column: int, selected_rows: list[int]) -> None:
        """Hold the commands for a column, and for the table's rows that are selected."""
        self.clear()
        for child in (*self.findChildren(QMenu), *self.findChildren(QActionGroup)):
            child.deleteLater()
        data = self._cells.source
        if data is None or column < 0:
            return
        if column < len(data.typed.variables):
            self._add_column_commands(data, data.typed.variables[column])
        else:
            self.addAction(_("Add Derived Column…"), partial(self.editor_requested.emit, ""))
        if selected_rows:
            self._add_edit(_("Delete Selected Rows"), edits.delete_rows, rows=selected_rows)

    def _add_column_commands(self, data: TableSource, variable: Variable) -> None:
        name = variable.name
        if name in data.expressions:
            self.addAction(_("Edit Expression…"), partial(self.editor_requested.emit, name))
            self.addSeparator()
        self._add_sorting(variable)
        self.addSeparator()
        kinds = {False: _("Date") if variable.is_date else _("Numeric"), True: _("Categorical")}
        is_category = variable.levels is not None
        self._add_choice(self, kinds, is_category, lambda d, k: edits.set_kind(d, name, k))
        self.addSeparator()
        roles, role = {r: _(title) for r, title in _ROLES.items()}, edits.roles_of(data)[name]
        self._add_choice(self, roles, role, lambda d, r: edits.set_role(d, name, r))
        self.addSeparator()
        self._add_split_roles(data, name)
        self.addSeparator()
        if variable.levels and role == "predictor":
            self._add_baselines(data, name, variable.levels)
        if name in data.table.by_name:
            self.addAction(_("Missing Codes…"), partial(self._ask_for_codes, data, name))
        self._add_edit(_("Plot This Column"), lambda _data: {"x": name})
        self.addAction(_("Rename Column…"), partial(self._ask_for_name, name))
        self._add_edit(_("Delete Column"), edits.delete_column, name=name)

    def _add_split_roles(self, data: TableSource, name: str) -> None:
        states = data.control_states()
        for role, title in _SPLIT_ROLES.items():
            action = self._add_edit(_(title), edits.set_split_role, name=name, role=role)
            action.setCheckable(True)
            action.setChecked(getattr(data, role) == name)
            action.setEnabled(name in (states[role].options or ()))

    def _add_sorting(self, variable: Variable) -> None:
        for title, descending in ((_("Sort Ascending"), False), (_("Sort Descending"), True)):
            self.addAction(title, partial(self._cells.sort_by, variable, descending))
        if self._cells.order:
            self.addAction(_("Original Order"), partial(self._cells.sort_by, None))

    def _add_baselines(self, data: TableSource, name: str, levels: tuple[str, ...]) -> None:
        menu = self.addMenu(_("Baseline Level"))
        menu.setEnabled(len(levels) <= _MAX_LEVELS)
        titles = {
            level: elided(self, level, scaled(_LEVEL_WIDTH)).replace("&", "&&")
            for level in levels[:_MAX_LEVELS]
        }
        baseline = data.baselines.get(name, levels[0])
        self._add_choice(menu, titles, baseline, lambda d, level: set_baseline(d, name, level))

    def _add_edit(self, title: str, edit: Callable[..., Changes], **arguments: object) -> QAction:
        return self.addAction(title, partial(self.edit_requested.emit, partial(edit, **arguments)))

    def _add_choice(
        self,
        menu: QMenu,
        titles: Mapping[Option, str],
        chosen: Option,
        choose: Callable[[TableSource, Option], Changes],
    ) -> None:
        def request(option: Option) -> None:
            self.edit_requested.emit(lambda data: choose(data, option))

        group = QActionGroup(menu)
        for option, title in titles.items():
            action = group.addAction(menu.addAction(title, partial(request, option)))
            action.setCheckable(True)
            action.setChecked(option == chosen)

    def _ask_for_name(self, name: str) -> None:
        new_name, confirmed = QInputDialog.getText(
            self.parentWidget(), _("Rename the column"), _("Name"), text=name
        )
        if confirmed:
            self.edit_requested.emit(partial(edits.rename_column, name=name, new_name=new_name))

    def _ask_for_codes(self, data: TableSource, name: str) -> None:
        kind = data.kinds()["missing_codes"]
        text, confirmed = QInputDialog.getText(
            self.parentWidget(),
            _("Missing codes"),
            _("Values that count as missing in this column, separated by commas"),
            text=kind.text(own_codes(data, name)),
        )
        if confirmed:
            self.edit_requested.emit(
                lambda d: set_codes(d, name, [*filter(None, kind.parse(text))])
            )
