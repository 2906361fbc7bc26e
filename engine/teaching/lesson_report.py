"""A lesson's questions and a student's answers, as a chapter of a report."""

from collections.abc import Iterator, Mapping

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.report import Chapter, Passage
from learnscope.engine.project.project import Project
from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.engine.teaching.lesson import Attempt, Lesson, LessonStep, StepText
from learnscope.engine.teaching.prose import DisplayMath


def answer_chapters(
    lesson: Lesson, attempts: Mapping[int, Attempt], project: Project
) -> Task[list[Chapter]]:
    """Every question, with the first answer to it. One not yet tried gives nothing away."""
    asked = {k: step for k, step in enumerate(lesson.steps) if str(step.question) or step.choices}
    passages, marks = list[Passage](), list[bool | None]()
    for done, (index, step) in enumerate(asked.items()):
        passages.append(Passage(f"{index + 1}. {step.title}", "heading"))
        attempt = attempts.get(index)
        work = as_subtask(step.filled_text(project), Progress(done, len(asked)))
        try:
            text = attempt.text if attempt else (yield from work)
        except InputError as error:
            reason = _("This step cannot be shown. {reason}").format(reason=error)
            passages.append(Passage(reason, "quiet"))
            continue
        passages += [*_question(text), *_answer(step, attempt)]
        if step.choices or step.number:
            answer = attempt.answer if attempt else None
            marks.append(None if answer is None else step.is_right(answer, text))
    counts = {_("Answered"): len(marks) - marks.count(None), _("Right"): marks.count(True)}
    values = [(label, f"{count} / {len(marks)}") for label, count in counts.items() if marks]
    title = _("Lesson: {title}").format(title=lesson.title)
    return [Chapter(title, values, passages=passages)]


def _question(text: StepText) -> Iterator[Passage]:
    for block in text.question:
        yield Passage(block.text, svg=block.svg if isinstance(block, DisplayMath) else "")
    if text.choices:
        lines = [f"({number}) {choice}" for number, choice in enumerate(text.choices, 1)]
        yield Passage("\n".join(lines), "quiet")


def _answer(step: LessonStep, attempt: Attempt | None) -> Iterator[Passage]:
    if attempt is None:
        yield Passage(_("Not answered."), "quiet")
        return
    answer, text = attempt

    def in_words(given: int | str) -> str:
        return given if isinstance(given, str) else f"({given + 1}) {text.choices[given]}"

    if answer is None:
        yield Passage(_("Shown without an answer."), "quiet")
    elif step.is_right(answer, text):
        yield Passage(_("Right: {answer}").format(answer=in_words(answer)), "right")
    else:
        yield Passage(_("Wrong: {answer}").format(answer=in_words(answer)), "wrong")
    if text.target or (text.choices and answer != step.answer):
        right = text.target.text if text.target else in_words(step.answer)
        yield Passage(_("The right answer: {answer}").format(answer=right), "quiet")
