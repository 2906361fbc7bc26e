"""Lessons as TOML files. A file is only ever data: it can name settings, and nothing else."""

import math
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from learnscope import resources
from learnscope.engine.core.errors import InputError, cannot_open
from learnscope.engine.core.i18n import _
from learnscope.engine.core.records import Record
from learnscope.engine.models.registry import MODELS
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.teaching.facts import Claim
from learnscope.engine.teaching.lesson import Lesson, LessonMap, LessonSetup, LessonStep, Spot
from learnscope.engine.teaching.lesson_numbers import NumberQuestion, typed_number
from learnscope.engine.teaching.prose import Prose

_LARGEST_FILE = 2**20
_MOST_CHOICES = 6
_MOST_SPOTS = 40
_USUAL_TOLERANCE = "1%"
_SETUP_KEYS = ("tab", "preset", "set")


@cache
def bundled() -> dict[str, Lesson]:
    """The course's lessons by name. The numbers that their files start with give the order."""
    paths = sorted((resources.FOLDER / "lessons").glob("*.toml"))
    return {path.stem.partition("-")[2]: read_lesson(path) for path in paths}


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise InputError(_("A lesson is at most 1 MiB."))
        return lesson_from(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise cannot_open(path.name, _("Save it as UTF-8 text.")) from None
    except (OSError, InputError) as error:
        raise cannot_open(path.name, error) from None


def lesson_from(text: str) -> Lesson:
    """Parse a lesson's TOML. An InputError names the key at fault."""
    try:
        record = Record(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(_("It is not valid TOML: {reason}.").format(reason=error)) from None
    record.allow("title", "step")
    title, steps = Prose.read(record, "title", required=True), record.records("step")
    if not steps:
        raise record.fault(_("This is missing."), "step")
    return Lesson(title, [_step(step) for step in steps])


def _step(record: Record) -> LessonStep:
    words = ("title", "text", "question", "choices", "outcome")
    reveal = ("answer", "number", "tolerance", "then", "pin", "claims")
    record.allow(*_SETUP_KEYS, *words, *reveal, "tables", "map")
    choices = _choices(record)
    _check_needs(record, answer="choices", pin="then", number="question", tolerance="number")
    answer = record.get("answer", int) if choices else 0
    if choices and not 1 <= answer <= len(choices):
        message = _("Give the number of the right choice, from 1 to {count}.")
        raise record.fault(message.format(count=len(choices)), "answer")
    return LessonStep(
        Prose.read(record, "title"),
        _setup(record),
        Prose.read(record, "text"),
        Prose.read(record, "question"),
        choices,
        answer - 1,
        _number(record) if "number" in record.entries else None,
        _changes(record, "then"),
        record.get("pin", bool, False),
        record.get("tables", bool, False),
        Prose.read(record, "outcome"),
        [_claim(record, text) for text in record.items("claims", str)],
        _map(record.record("map")) if "map" in record.entries else None,
    )


def _check_needs(record: Record, **needs: str) -> None:
    """Refuse a key that would be ignored for want of another."""
    for key, needed in needs.items():
        if record.entries.get(key, False) is not False and not record.entries.get(needed):
            raise record.fault(_("This has no effect without “{key}”.").format(key=needed), key)


def _choices(record: Record) -> list[Prose]:
    choices = [
        Prose.read(Record({"choices": choice}, record.place), "choices")
        for choice in record.get("choices", list, [])
    ]
    if len(choices) > _MOST_CHOICES:
        raise record.fault(_("At most {most} are allowed.").format(most=_MOST_CHOICES), "choices")
    if choices and len({*map(str, choices)} - {""}) < max(len(choices), 2):
        raise record.fault(_("Give two or more, all different and none empty."), "choices")
    return choices


def _number(record: Record) -> NumberQuestion:
    if record.entries.get("choices"):
        raise record.fault(_("Ask for a number or give choices, not both."), "number")
    given = record.entries.get("tolerance", _USUAL_TOLERANCE)
    text = str(given).strip() if type(given) in (int, float, str) else ""
    tolerance = typed_number(text, otherwise=math.nan)
    if not tolerance >= 0:
        message = _('Give a number of 0 or more, or a percentage such as "5%".')
        raise record.fault(message, "tolerance")
    return NumberQuestion(record.get("number", str), tolerance, text.endswith("%"))


def _setup(record: Record) -> LessonSetup:
    return LessonSetup(
        record.one_of("tab", STUDIES), record.get("preset", str, ""), _changes(record, "set")
    )


def _changes(record: Record, key: str) -> dict[str, Any]:
    """TOML reads an unquoted `model.k` as a table within a table."""
    changes, waiting = {}, list(record.get(key, dict, {}).items())
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{name[:200]}.{inner}", each) for inner, each in value.items()]
        else:
            changes[name] = value
    return changes


def _claim(record: Record, text: str) -> Claim:
    try:
        return Claim(text)
    except InputError as error:
        raise record.fault(error.message, "claims") from None


def _map(record: Record) -> LessonMap:
    record.allow("title", "x", "y", "spot")
    spots = record.records("spot")
    if len(spots) > _MOST_SPOTS:
        raise record.fault(_("At most {most} are allowed.").format(most=_MOST_SPOTS), "spot")
    title, x, y = (Prose.read(record, key) for key in ("title", "x", "y"))
    return LessonMap(title, x, y, [_spot(spot) for spot in spots])


def _spot(record: Record) -> Spot:
    record.allow(*_SETUP_KEYS, "label", "model", "group", "at")
    _check_needs(record, preset="tab", set="tab")
    at = record.items("at", int)
    if len(at) != 2 or not all(0 <= each <= 100 for each in at):
        raise record.fault(_("Give two whole numbers from 0 to 100."), "at")
    model = record.one_of("model", MODELS) if "model" in record.entries else ""
    return Spot(
        Prose.read(record, "label", required=not model),
        model,
        Prose.read(record, "group"),
        at[0],
        at[1],
        _setup(record) if "tab" in record.entries else None,
    )
