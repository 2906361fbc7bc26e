"""A result on screen: its headline, plots, tables and notes."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from engine.results import Note, Result
from gui.headline import Headline
from gui.plot.card import PlotCard
from gui.table import TableCard
from gui.theme import GAP, Theme
from gui.widgets import column, discard, label, row


class ResultView(QWidget):
    """One main plot with the others beside it. Tables take whichever side has room."""

    edited = Signal(object)
    held = Signal(bool)
    commanded = Signal(str)
    export_requested = Signal(QWidget, str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.result: Result | None = None
        self.cards: list[PlotCard] = []
        self.headline = Headline()
        self.tables = TableCard()
        self.tables.export_requested.connect(
            lambda how: self.export_requested.emit(self.tables, how)
        )
        self._theme = theme
        self._maximised: PlotCard | None = None
        self._arrangement: tuple[object, ...] = ()
        self._notes: Sequence[Note] = ()
        self._main, self._side, self._note_rows = column(), column(), column(gap=GAP // 2)
        self._body = row(self._main, self._side)
        layout = column(self.headline, self._body, self._note_rows)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_result(self, result: Result, keep_range: bool = False) -> None:
        self.result = result
        while len(self.cards) < len(result.plots):
            self.cards.append(self._new_card())
        self.headline.show_values(result.values)
        self.tables.show_tables(result.tables)
        self._show_notes(result.notes)
        self._arrange(result)
        for card, plot in zip(self.cards, result.plots, strict=False):
            card.show_plot(plot, keep_range)

    def set_stale(self, stale: bool) -> None:
        self.headline.setEnabled(not stale)
        self.tables.view.setEnabled(not stale)
        for card in self.cards:
            card.view.set_stale(stale)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        for card in self.cards:
            card.view.set_theme(theme)

    def current_card(self) -> PlotCard | None:
        """The plot that menu commands apply to: the one last clicked, or else the main one."""
        shown = [card for card in self.cards if not card.isHidden()]
        return next((card for card in shown if card.view.hasFocus()), shown[0] if shown else None)

    def reset_zoom(self) -> None:
        for card in self.cards:
            card.view.figure.reset_zoom()

    def _new_card(self) -> PlotCard:
        card = PlotCard(self._theme)
        card.view.edited.connect(self.edited)
        card.view.held.connect(self.held)
        card.maximised.connect(lambda: self._toggle_maximised(card))
        card.export_requested.connect(lambda how: self.export_requested.emit(card, how))
        (self._side if self.cards else self._main).insertWidget(len(self.cards) - 1, card, 1)
        return card

    def _toggle_maximised(self, card: PlotCard) -> None:
        self._maximised = None if self._maximised is card else card
        assert self.result is not None
        self._arrange(self.result)

    def _arrange(self, result: Result) -> None:
        used = self.cards[: len(result.plots)]
        if self._maximised not in used:
            self._maximised = None
        beside = len(used) == 2
        rows = min(max(map(len, result.tables), default=0), 5)
        rows = 4 if len(result.tables) > 1 else rows
        arrangement = (len(used), self._maximised, len(result.tables), rows)
        if arrangement == self._arrangement:
            return
        self._arrangement = arrangement
        shown = [self._maximised] if self._maximised else used
        for card in self.cards:
            card.setVisible(card in shown)
            card.show_maximised(card is self._maximised)
        for side in (self._main, self._side):
            side.removeWidget(self.tables)
        (self._side if beside else self._main).addWidget(self.tables)
        self.tables.setFixedHeight(self.tables.height_for(rows))
        self.tables.setVisible(bool(result.tables) and not self._maximised)
        self._body.setStretch(0, 8 if self.cards[0] in shown else 0)
        self._body.setStretch(1, 5 if shown[-1] is not self.cards[0] else 0)

    def _show_notes(self, notes: Sequence[Note]) -> None:
        if list(notes) == list(self._notes):
            return
        self._notes = notes
        for old in self.findChildren(QFrame, "note"):
            discard(old)
        for note in notes:
            line = row(label(note.text, wrap=True))
            line.setStretch(0, 1)
            line.setContentsMargins(GAP + 2, 3, 3, 3)
            for command, title in note.actions.items():
                button = QPushButton(title)
                button.clicked.connect(
                    lambda _checked=False, name=command: self.commanded.emit(name)
                )
                line.addWidget(button)
            frame = QFrame()
            frame.setObjectName("note")
            frame.setLayout(line)
            self._note_rows.addWidget(frame)
