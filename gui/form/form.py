"""All the controls of one tab, kept in step with the project."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QScrollArea, QToolButton, QWidget

from engine.fields import Choice, Flag, Kind, Number, Place, Playhead, Seed, Several, Text
from engine.i18n import _
from engine.presets import presets
from engine.project import Project
from engine.study import Offer
from gui.form.chosen import ChoiceControl, ComboBox, FlagControl, Segments
from gui.form.control import Control
from gui.form.player import Player
from gui.form.typed import ListControl, NumberControl, SeedControl, TextControl
from gui.theme import GAP, icon
from gui.widgets import column, discard, label, row

_WIDTH = 284
_CONTROLS: dict[type[Kind], type] = {
    Number: NumberControl,
    Seed: SeedControl,
    Playhead: Player,
    Several: ListControl,
    Choice: ChoiceControl,
    Flag: FlagControl,
    Text: TextControl,
}


def control_for(kind: Kind) -> Control:
    if isinstance(kind, Choice) and kind.place in (Place.VIEWS, Place.TOOLBAR):
        return Segments(kind)
    return _CONTROLS[type(kind)](kind)


class Form(QObject):
    """Owns a `sidebar` and a `toolbar`, which its tab lays out."""

    edited = Signal(object)
    held = Signal(bool)
    preset_chosen = Signal(str)

    def __init__(self, study_id: str) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self._order: list[str] = []
        self._places: dict[Place, QBoxLayout] = {place: column() for place in Place}
        self._places |= {Place.VIEWS: row(), Place.TOOLBAR: row()}
        self.toolbar = row(self._places[Place.VIEWS], None, self._places[Place.TOOLBAR])

        self.presets = ComboBox()
        self.presets.setAccessibleName(_("Preset"))
        self.presets.setPlaceholderText(_("Choose a preset…"))
        for name, preset in presets(study_id).items():
            self.presets.addItem(_(preset.title), name)
        self.presets.activated.connect(lambda i: self.preset_chosen.emit(self.presets.itemData(i)))

        self.more_button = QToolButton()
        self.more_button.setCheckable(True)
        self.more_button.setObjectName("heading")
        self.more_button.setText(_(Place.MORE.value))
        self.more_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more_button.toggled.connect(self._show_more)
        self._more = QWidget()
        self._more.setLayout(self._places[Place.MORE])
        self._scroller = QScrollArea(widgetResizable=True)
        self.sidebar = self._sidebar()
        self._show_more(False)

    def show_project(
        self, project: Project, problems: Mapping[str, str], rejected: set[str]
    ) -> None:
        """Controls under `rejected` keys keep what was typed, so that it can be mended."""
        fields = {key: (k, value) for key, k, value in project.walk() if k.place != Place.NOWHERE}
        self._keep_controls({key: kind for key, (kind, _value) in fields.items()})
        offers = project.study.offers(project.data)
        for key, (kind, value) in fields.items():
            control, offer = self.controls[key], offers.get(key, Offer())
            if isinstance(kind, Choice):
                options = kind.options if offer.options is None else offer.options
                offer = replace(offer, options=options, hidden=offer.hidden or len(options) < 2)
            if key in rejected:
                control.showing = None
            elif control.showing != (value, offer):
                control.showing = (value, offer)
                control.show_value(value, offer)
            is_new_problem = key in problems and not control.problem.text()
            control.show_problem(problems.get(key, ""))
            control.setHidden(offer.hidden and key not in problems)
            if is_new_problem and kind.place == Place.MORE:
                self.more_button.setChecked(True)
                self._scroller.ensureWidgetVisible(control)

    def show_preset(self, name: str | None) -> None:
        self.presets.setCurrentIndex(self.presets.findData(name))

    def _keep_controls(self, kinds: Mapping[str, Kind]) -> None:
        for key, control in list(self.controls.items()):
            kind = kinds.get(key)
            if kind is None or (type(kind), kind.label) != (type(control.kind), control.kind.label):
                discard(self.controls.pop(key))
        if list(kinds) == self._order and len(kinds) == len(self.controls):
            return
        self._order = list(kinds)
        for place, layout in self._places.items():
            for position, key in enumerate(key for key in kinds if kinds[key].place == place):
                if key not in self.controls:
                    self.controls[key] = self._new_control(key, kinds[key])
                    layout.insertWidget(position, self.controls[key])
        self._order_tab_stops()

    def _new_control(self, key: str, kind: Kind) -> Control:
        control = control_for(kind)
        control.edited.connect(lambda raw: self.edited.emit({key: raw}))
        control.held.connect(self.held)
        return control

    def _order_tab_stops(self) -> None:
        stops: list[QWidget] = [self.presets]
        for place in Place:
            stops += [self.more_button] if place == Place.MORE else []
            for control in (self.controls[key] for key in self._order):
                if control.kind.place == place:
                    stops += control.findChildren(QWidget)
        stops = [stop for stop in stops if stop.focusPolicy() & Qt.FocusPolicy.TabFocus]
        stops = [stop for stop in stops if stop.window() is self.sidebar.window()]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)

    def _sidebar(self) -> QFrame:
        sections = column(self.presets, margin=GAP + 4)
        for place in (Place.MODEL, Place.DATA):
            sections.addSpacing(GAP // 2)
            sections.addWidget(label(_(place.value), "heading"))
            sections.addLayout(self._places[place])
        sections.addLayout(column(row(self.more_button, None), self._more, None))
        page = QWidget()
        page.setLayout(sections)
        self._scroller.setWidget(page)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._places[Place.FOOT].setContentsMargins(GAP + 4, GAP // 2, GAP + 4, GAP)
        sidebar = QFrame()
        sidebar.setObjectName("sidebar")
        sidebar.setFixedWidth(_WIDTH)
        sidebar.setLayout(column(self._scroller, self._places[Place.FOOT], gap=0))
        return sidebar

    def _show_more(self, shown: bool) -> None:
        self.more_button.setIcon(icon("down" if shown else "right"))
        self._more.setVisible(shown)
