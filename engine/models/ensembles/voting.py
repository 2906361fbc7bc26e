"""A vote among different kinds of model."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import FIXED, Model
from learnscope.engine.models.ensembles.base import (
    BASES,
    Ensemble,
    MemberStream,
    NewMember,
    check_member,
)
from learnscope.engine.models.ensembles.fitted import Member, mean_loss, predicted_values
from learnscope.engine.models.predicting import fit_function, outputs
from learnscope.engine.settings.fields import Choice, ListOf, Names, Number, Place


def usual_voters(has_classes: bool) -> tuple[str, ...]:
    """The ids of the models that vote when none is picked."""
    return "knn", "tree", "logistic" if has_classes else "linear"


class Vote(Ensemble):
    """A weighted vote, or mean, of different models fitted to the same rows."""

    id = "vote"
    title = N_("Vote")
    path = FIXED
    error_label = N_("Training error")

    voters: Annotated[
        tuple[str, ...],
        Names(
            N_("Voters"),
            options={name: model.title for name, model in BASES.items()},
            help=N_("The models that vote, each with its usual settings."),
            place=Place.MODEL,
        ),
    ] = ()
    voting: Annotated[
        str,
        Choice(
            N_("Voting"),
            {"hard": N_("Hard: by class"), "soft": N_("Soft: by probability")},
            help=N_(
                "Count the voters’ classes, or average their probabilities. Numbers are averaged."
            ),
            place=Place.MODEL,
        ),
    ] = "hard"
    weights: Annotated[
        tuple[float, ...],
        ListOf(
            N_("Weights"),
            Number("", 1e-9, 1e9),
            most=len(BASES),
            placeholder=N_("equal"),
            help=N_("Each voter’s weight, in the order in which they were picked."),
            place=Place.MODEL,
        ),
    ] = ()

    @property
    def size(self) -> int:
        return len(self.voters or usual_voters(True))

    @property
    def counts_votes(self) -> bool:
        return self.voting == "hard"

    @property
    def score_name(self) -> str:
        return super().score_name if self.counts_votes else _("Mean score ({})")

    def parts(self, has_classes: bool) -> tuple[Model, ...]:
        return tuple(BASES[name]() for name in self.voters or usual_voters(has_classes))

    def part_options(self) -> dict[str, Mapping[str, type[Model]]]:
        return {"voters": BASES}

    def part_corrections(self, is_suited: Callable[[type[Model]], bool]) -> dict[str, object]:
        kept = tuple(name for name in self.voters if is_suited(BASES[name]))
        return {} if kept == self.voters else {"model.voters": kept}

    def prepare(self) -> Iterator[Any]:
        for model in self.parts(has_classes=True):
            yield from model.prepare()

    def fit_members(self, rows: Rows, is_measured: bool) -> MemberStream:
        has_classes = bool(rows.classes)
        if len(self.weights) not in (0, self.size):
            raise InputError(
                _("Give one weight for each of the {count} voters.").format(count=self.size),
                "model.weights",
            )
        for model, weight in zip(
            self.parts(has_classes), self.weights or [1.0] * self.size, strict=True
        ):
            model = model.within(len(rows))
            check_member(model, rows, "model.voters")
            function = yield from fit_function(model, rows, self.voting == "soft")
            output = (yield from outputs(function, rows.x, rows)) if is_measured else None
            error = math.nan if output is None else mean_loss(predicted_values(output), rows.y)
            yield NewMember(Member(function, weight, error, model.full_name), output)
        if self.voting == "hard" or not has_classes:
            return None
        text = _("{model} gives no probabilities, so its whole vote goes to its predicted class.")
        only_ranking = (each for each in self.parts(has_classes) if not each.has_probabilities)
        return [text.format(model=each.full_name) for each in only_ranking]
