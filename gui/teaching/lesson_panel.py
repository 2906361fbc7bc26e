"""The lesson panel: a step's text, map and choices, with Back and Next."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from learnscope.engine.core.i18n import _
from learnscope.engine.settings.base import Changes
from learnscope.engine.teaching.maps import map_plot, spot_name
from learnscope.engine.teaching.prose import Block, Paragraph, Span
from learnscope.gui.form.choice_controls import ComboBox
from learnscope.gui.plot.view import PlotView
from learnscope.gui.style.theme import GAP, Appearance, scaled
from learnscope.gui.style.widgets import column, delete_widget, icon_button, label, row
from learnscope.gui.teaching.lesson_number import NumberField
from learnscope.gui.teaching.lesson_player import LessonPlayer
from learnscope.gui.teaching.prose_view import MARGIN, TEXT_WIDTH, ProseView, scroll_area

_MAP_HEIGHT = 390


class LessonPanel(QWidget):
    """Shows the state of a `LessonPlayer`."""

    def __init__(self, player: LessonPlayer, appearance: Appearance) -> None:
        super().__init__()
        self._player = player
        self._shown: object = None
        self.title, self.place = label(role="heading", wrap=True), label(role="quiet")
        self.problem, self.verdict = (
            label(role="problem", wrap=True),
            label(role="title", wrap=True),
        )
        self.waiting = label(_("Running this step…"), role="quiet")
        self.text, self.question, self.outcome = ProseView(), ProseView(), ProseView()
        self.choices: list[_Choice] = []
        self._choice_rows = column(gap=GAP - 2)
        self.number = NumberField(player)

        self.map = PlotView(appearance.theme, title_inset=0)
        self.map.setFixedHeight(scaled(_MAP_HEIGHT))
        self.map.edited.connect(self._visit_pressed)
        appearance.changed.connect(self.map.set_theme)
        self.spots = ComboBox()
        self.spots.setAccessibleName(_("Places on the map"))
        self.spots.setPlaceholderText(_("Click the map, or choose here…"))
        self.spots.activated.connect(lambda index: self._visit(self.spots.itemData(index)))

        self.end_button = icon_button(
            "close", _("End the lesson, and return to your work"), player.end
        )
        self.back_button, self.next_button = QPushButton(_("Back")), QPushButton()
        self.back_button.clicked.connect(player.go_back)
        self.next_button.clicked.connect(player.advance)
        self.next_button.setDefault(True)
        question_widgets = (
            self.question,
            self._choice_rows,
            self.number,
            self.verdict,
            self.outcome,
        )
        step_text = (self.problem, self.text, self.waiting, self.map, self.spots)
        body = column(*step_text, *question_widgets, None, margin=MARGIN)
        self._scroller = scroll_area(body)
        self._scroller.setAccessibleName(_("Lesson"))
        head = row(self.title, self.end_button)
        head.setStretch(0, 1)
        head.setContentsMargins(scaled(MARGIN), scaled(GAP), scaled(GAP), 0)
        foot = row(self.back_button, None, self.place, None, self.next_button, margin=MARGIN)
        self.setLayout(column(head, self._scroller, foot, gap=0))
        player.changed.connect(self._refresh)
        if player.step_text:  # in the language of the panel that this one replaces
            player.render_step()
        self._refresh()

    def _refresh(self) -> None:
        player = self._player
        if player.lesson is None:
            return
        step, step_text = player.step, player.step_text
        self.title.setText(str(player.lesson.title))
        self.place.setText(f"{player.number + 1} / {len(player.lesson.steps)}")
        self.back_button.setEnabled(player.number > 0)
        next_title = _("Finish") if player.is_last else _("Next")
        self.next_button.setText(next_title if player.is_revealed or player.problem else _("Show"))
        self.problem.setText(player.problem)
        self.problem.setVisible(bool(player.problem))
        self.waiting.setVisible(player.is_waiting)
        heading = [Paragraph((Span(str(step.title)),), "heading")] if str(step.title) else []
        self.text.show_blocks([*heading, *(step_text.text if step_text else ())])
        self.question.show_blocks(list(map(_bold, step_text.question)) if step_text else [])
        self.outcome.show_blocks(step_text.outcome if step_text and player.is_revealed else [])
        if self._shown != (step, step_text):
            self._shown = step, step_text
            self._lay_out_step()
        self.number.refresh()
        self._mark_choices()

    def _lay_out_step(self) -> None:
        step, step_text = self._player.step, self._player.step_text
        while self.choices:
            delete_widget(self.choices.pop())
        for number, text in enumerate(step_text.choices if step_text else ()):
            self.choices.append(_Choice(text))
            self.choices[-1].clicked.connect(partial(self._player.reveal, number))
            self._choice_rows.addWidget(self.choices[-1])
        chart = step.map if step_text else None
        self.spots.clear()
        for number, spot in enumerate(chart.spots if chart else ()):
            if spot.setup:
                self.spots.addItem(spot_name(spot), number)
        self.spots.setVisible(self.spots.count() > 0)
        self.map.setVisible(chart is not None)
        if chart:
            self.map.figure.show_plot(map_plot(chart))
        self._scroller.verticalScrollBar().setValue(0)
        stops: list[QWidget] = [
            self._scroller,
            self.map,
            self.spots,
            *self.choices,
            self.number.field,
            self.number.check_button,
            self.back_button,
            self.next_button,
        ]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)
        if self.choices:
            self._scroller.setFocus()

    def _mark_choices(self) -> None:
        player, answer = self._player, self._player.step.answer
        for number, choice in enumerate(self.choices):
            marks = {player.chosen_answer: "wrong", answer: "right"} if player.is_revealed else {}
            choice.mark(marks.get(number, ""), can_pick=not player.is_revealed)
        self.verdict.setText(self._verdict())
        self.verdict.setVisible(bool(self.verdict.text()))
        if player.is_revealed and player.step.has_reveal and not self.map.underMouse():
            self.next_button.setFocus()
            QTimer.singleShot(50, self, self._scroll_to_outcome)

    def _verdict(self) -> str:
        player = self._player
        given, step_text = player.chosen_answer, player.step_text
        if not (step_text and player.is_revealed):
            return ""
        words = []
        if given is not None:
            right = _("That is right.") if step_text.target else _("You predicted it.")
            words.append(right if player.step.is_right(given, step_text) else _("Not quite."))
        if step_text.target:
            words.append(_("The answer is {number}.").format(number=step_text.target.fact.text))
        return " ".join(words)

    def _scroll_to_outcome(self) -> None:
        parts = (*self.choices, self.number, self.outcome)
        top = next((part for part in parts if part.isVisible()), self.text)
        self._scroller.verticalScrollBar().setValue(top.y() - scaled(GAP))

    def _visit_pressed(self, changes: Changes) -> None:
        self._visit(changes["spot"])

    def _visit(self, number: int) -> None:
        if (chart := self._player.step.map) and (setup := chart.spots[number].setup):
            self._player.visit(setup)
            self.map.figure.show_plot(map_plot(chart, number))
            self.spots.setCurrentIndex(self.spots.findData(number))


class _Choice(QPushButton):
    """A button whose text wraps."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.setObjectName("choice")
        self.setAutoDefault(True)  # so that Enter picks it
        self.setAccessibleName(text)
        self._sign, caption = label(), label(text, wrap=True)
        self._sign.setFixedWidth(scaled(12))
        layout = row(self._sign, caption, gap=GAP // 2, margin=GAP - 2)
        self.setLayout(layout)
        self.setFixedHeight(layout.heightForWidth(scaled(TEXT_WIDTH)))

    def mark(self, verdict: str, can_pick: bool) -> None:
        self._sign.setText({"right": "✓", "wrong": "✗"}.get(verdict, "○" if can_pick else ""))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not can_pick)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if can_pick else Qt.FocusPolicy.NoFocus)
        self.setProperty("verdict", verdict)
        self.style().polish(self)


def _bold(block: Block) -> Block:
    return replace(block, role="heading") if isinstance(block, Paragraph) else block
