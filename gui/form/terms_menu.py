"""The menu that edits a formula by clicks. Each entry shows the notation that it writes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu

from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.core.quoting import quoted_name
from learnscope.engine.data.formulas import editing
from learnscope.engine.data.table_formula import columns_of
from learnscope.engine.data.table_source import TableSource

_LONGEST = 48
_MOST_LEVELS = 50
_TRANSFORMS = {
    "{}": N_("As It Is"),
    "log({})": N_("Logarithm"),
    "sqrt({})": N_("Square Root"),
    "I(1/{})": N_("Reciprocal"),
}
_Edit = Callable[[], str]


class TermsMenu(QMenu):
    """Submenus are filled when they open, since a wide table has a great many pairs."""

    chosen = Signal(object)
    """With a function that gives the new formula, or raises InputError."""

    def fill(self, text: str, data: TableSource) -> None:
        self.clear()
        for child in self.findChildren(QMenu):
            child.deleteLater()
        formula, response, _predictors = columns_of(text, data)
        self._formula, self._table = formula, (table := data.typed)
        numbers = [name for name in formula.columns if table.by_name[name].levels is None]
        pairs = formula.columns if len(formula.columns) > 1 else ()
        for title, names, fill in (
            (_("Add Interaction"), pairs, self._fill_partners),
            (_("Transform"), numbers, self._fill_transforms),
            (_("Polynomial"), numbers, self._fill_polynomials),
            (_("Steps"), numbers, self._fill_steps),
            (_("Spline"), numbers, self._fill_splines),
        ):
            _add_menu(self, title, partial(_fill_columns, names, fill), bool(names))
        self.addSeparator()
        columns = formula.response.columns if formula.response else (response,)
        is_number = len(columns) == 1 and table.by_name[columns[0]].levels is None
        fill_response = partial(self._fill_response, columns[0], response)
        _add_menu(self, _("Transform the Response"), fill_response, is_number)
        _add_menu(self, _("Remove Term"), self._fill_terms, bool(formula.terms))

    def _fill_partners(self, name: str, menu: QMenu) -> None:
        formula = self._formula
        present = {frozenset(atom.columns for atom in term) for term in formula.terms}
        for other in formula.columns:
            if other != name:
                edit = partial(editing.with_interaction, formula, name, other)
                self._add(menu, f"× {other}", "", edit, {(name,), (other,)} in present)

    def _fill_transforms(self, name: str, menu: QMenu) -> None:
        shapes = {**_TRANSFORMS, "scale({})": N_("Standardised")}
        if self._table.by_name[name].distinct <= _MOST_LEVELS:
            shapes["factor({})"] = N_("As Categories")
        self._add_shapes(menu, name, {template: _(title) for template, title in shapes.items()})

    def _fill_polynomials(self, name: str, menu: QMenu) -> None:
        self._add_sizes(menu, name, "poly({}, #)", _("Degree {count}"), range(2, 7))

    def _fill_steps(self, name: str, menu: QMenu) -> None:
        self._add_sizes(menu, name, "cut({}, #)", _("{count} Intervals"), range(2, 9))

    def _fill_splines(self, name: str, menu: QMenu) -> None:
        self._add_sizes(menu, name, "ns({}, #)", _("Natural, {count} df"), range(2, 7))
        menu.addSeparator()
        self._add_sizes(menu, name, "bs({}, #)", _("Cubic, {count} df"), range(4, 8))

    def _fill_response(self, name: str, present: str, menu: QMenu) -> None:
        for template, title in _TRANSFORMS.items():
            text = template.format(quoted_name(name))
            edit = partial(editing.with_response, self._formula, text)
            self._add(menu, _(title), text, edit, present == (name if template == "{}" else text))

    def _fill_terms(self, menu: QMenu) -> None:
        for label in self._formula.labels:
            self._add(menu, label, "", partial(editing.without_term, self._formula, label))

    def _add_sizes(self, menu: QMenu, name: str, template: str, title: str, sizes: range) -> None:
        shapes = {template.replace("#", str(size)): title.format(count=size) for size in sizes}
        self._add_shapes(menu, name, shapes)

    def _add_shapes(self, menu: QMenu, name: str, shapes: Mapping[str, str]) -> None:
        """`shapes` gives each template its title."""
        present = [atom.text for atom in editing.shapes_of(self._formula, name)]
        for template, title in shapes.items():
            text = template.format(quoted_name(name))
            edit = partial(editing.with_transform, self._formula, name, template)
            self._add(menu, title, text, edit, present == [text])

    def _add(
        self, menu: QMenu, title: str, notation: str, edit: _Edit, is_present: bool = False
    ) -> None:
        """The notation stands where a shortcut would. What the formula has already is ticked."""
        text = f"{_literal(title)}\t{_literal(notation)}".rstrip("\t")
        action = menu.addAction(text, partial(self.chosen.emit, edit))
        action.setCheckable(is_present)
        action.setChecked(is_present)
        action.setEnabled(not is_present)


def _fill_columns(names: Sequence[str], fill: Callable[[str, QMenu], None], menu: QMenu) -> None:
    for name in names:
        _add_menu(menu, _literal(name), partial(fill, name))


def _add_menu(
    parent: QMenu, title: str, fill: Callable[[QMenu], None], is_enabled: bool = True
) -> None:
    menu = parent.addMenu(title)
    menu.setEnabled(is_enabled)
    menu.aboutToShow.connect(partial(fill, menu), Qt.ConnectionType.SingleShotConnection)


def _literal(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST).replace("&", "&&")
