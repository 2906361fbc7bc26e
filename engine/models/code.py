"""A model as a line of Python or R, for the scripts of Copy as Python and Copy as R."""

from dataclasses import dataclass, replace
from typing import Self

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Predictor


class NoEquivalentError(InputError):
    """What the language's usual packages cannot do, so that no script is written."""

    def __init__(self, what: str, language: str) -> None:
        message = _("{language}’s usual packages have no equivalent of this: {what}.")
        super().__init__(message.format(language=language, what=what))


@dataclass(frozen=True)
class Use:
    """What a model is fitted to. `classes` is their number, or 0 for a numeric response."""

    predictors: tuple[Predictor, ...]
    classes: int
    rows: int
    seed: int
    needs_scores: bool = False
    """Whether the script asks for probabilities, and not only for classes."""

    @property
    def has_categories(self) -> bool:
        return any(each.levels is not None for each in self.predictors)


@dataclass(frozen=True)
class Line:
    """The `code` that makes a model, and what it `needs`: Python's dotted names, or R's packages.

    `caveats` become comments, and say why the numbers may differ. With none they are the same.
    """

    code: str
    needs: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    predict: str = ""
    """In R, how the fit predicts."""
    with_inference: str = ""
    """In Python, the statsmodels call that fits a `formula` to `train`, if there is one."""

    def __repr__(self) -> str:
        return self.code

    def but(self, caveat: str, applies: bool = True) -> Self:
        return replace(self, caveats=(*self.caveats, caveat)) if applies else self


def call(dotted: str, *arguments: object, **options: object) -> Line:
    """A call in Python, without the options that are None. An argument may be another line."""
    words = [*map(repr, arguments), *(f"{k}={v!r}" for k, v in options.items() if v is not None)]
    parts = _lines_in([*arguments, *options.values()])
    return Line(
        f"{dotted.rpartition('.')[2]}({', '.join(words)})",
        (dotted, *(name for part in parts for name in part.needs)),
        tuple(dict.fromkeys(text for part in parts for text in part.caveats)),
    )


def pipeline(*steps: Line | None) -> Line:
    """scikit-learn's pipeline of the steps that are given, or the only one."""
    given = [step for step in steps if step]
    return call("sklearn.pipeline.make_pipeline", *given) if len(given) > 1 else given[0]


def _lines_in(value: object) -> list[Line]:
    if isinstance(value, list | tuple):
        return [line for item in value for line in _lines_in(item)]
    return [value] if isinstance(value, Line) else []
