"""A guided lesson: each step sets the controls, asks for a prediction, and then shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.project.presets import preset
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Task, final_result
from learnscope.engine.settings.base import Changes
from learnscope.engine.teaching.facts import Claim, Facts
from learnscope.engine.teaching.lesson_numbers import NumberQuestion, Target, typed_number
from learnscope.engine.teaching.prose import Block, Prose

Answer = int | str | None
"""What a student gave: the index of a choice, a typed number, or None if they only looked."""


@dataclass(frozen=True, eq=False)
class LessonSetup:
    """What `learnscope run TAB --preset PRESET --set …` would show."""

    tab: str
    preset: str
    changes: Changes

    def applied(self, project: Project) -> Project:
        """A fresh project with these settings, which keeps only the user's data and report."""
        start = Project(self.tab, sources=project.own_sources(), outline=project.outline)
        if self.preset:
            return preset(self.tab, self.preset).applied(start, self.changes)
        return start.changed(self.changes)


@dataclass(frozen=True, eq=False)
class Spot:
    """A named place on a map, from (0, 0) to (100, 100). Clicking it applies its `setup`."""

    label: Prose
    model: str
    group: Prose
    x: float
    y: float
    setup: LessonSetup | None


@dataclass(frozen=True, eq=False)
class LessonMap:
    """A diagram that places methods along two qualities, such as flexibility."""

    title: Prose
    x: Prose
    y: Prose
    spots: Sequence[Spot]


@dataclass(frozen=True, eq=False)
class StepText:
    """A step's text with its blanks filled. `failed` holds the claims that proved false."""

    text: list[Block]
    question: list[Block]
    choices: list[str]
    outcome: list[Block]
    failed: list[str]
    target: Target | None


class Attempt(NamedTuple):
    """A student's answer, and the step as they saw it."""

    answer: Answer
    text: StepText


@dataclass(frozen=True, eq=False)
class LessonStep:
    """One step: a setup, a question, and the change (`then`) that reveals the answer.

    `answer` counts from 0, and `number` asks for one in place of a choice.
    With `pin`, the start stays on the plots after the change.
    With `tables`, presenter mode unfolds the tables.
    """

    title: Prose
    setup: LessonSetup
    text: Prose
    question: Prose
    choices: Sequence[Prose]
    answer: int
    number: NumberQuestion | None
    then: Changes
    pin: bool
    tables: bool
    outcome: Prose
    claims: Sequence[Claim]
    map: LessonMap | None

    @property
    def has_reveal(self) -> bool:
        """Whether the step waits for the student before it shows its outcome."""
        return bool(self.then or self.choices or str(self.question))

    def is_right(self, answer: int | str, text: StepText) -> bool:
        if text.target:
            return text.target.accepts(typed_number(str(answer)))
        return answer == self.answer

    def revealed(self, project: Project) -> Project:
        """The project after the step's change."""
        start = self.setup.applied(project)
        return (start.pinning(start) if self.pin else start).changed(self.then)

    def filled_text(self, project: Project) -> Task[StepText]:
        """The step's text, filled from its own results and not from the student's controls."""
        before, after = yield from self._before_and_after(project)
        return self._filled_text(before, after)

    def checked_text(self, project: Project) -> Task[StepText]:
        """As `filled_text`, but it also tries the other languages and runs the spots of the map."""
        before, after = yield from self._before_and_after(project)
        for words in (self.text, self.question, *self.choices):
            words.check(before)
        self.outcome.check(after)
        for spot in self.map.spots if self.map else ():
            if spot.setup:
                yield from _facts(spot.setup.applied(project))
        return self._filled_text(before, after)

    def _before_and_after(self, project: Project) -> Task[tuple[Facts, Facts]]:
        before = yield from _facts(self.setup.applied(project))
        after = (yield from _facts(self.revealed(project))) if self.then else before
        return before, replace(after, before=before)

    def _filled_text(self, before: Facts, after: Facts) -> StepText:
        return StepText(
            self.text.blocks(before),
            self.question.blocks(before),
            [choice.line(before) for choice in self.choices],
            self.outcome.blocks(after),
            [claim.text for claim in self.claims if not claim.holds(after)],
            self.number.target(after) if self.number else None,
        )


@dataclass(frozen=True, eq=False)
class Lesson:
    title: Prose
    steps: Sequence[LessonStep]


def _facts(project: Project) -> Task[Facts]:
    if data_warning := project.data_warning:
        raise InputError(data_warning.refusal)
    return Facts(project, (yield from final_result(project.run())))
