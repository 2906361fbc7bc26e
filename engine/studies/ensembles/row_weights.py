"""One round of AdaBoost, worked out: each row's weight before it and after it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from learnscope.engine.core.arrays import Bools, Floats, Ints
from learnscope.engine.core.formatting import format_number
from learnscope.engine.core.i18n import _
from learnscope.engine.models.predicting import outputs
from learnscope.engine.models.predictions import Output, softmax
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Quotient, segments
from learnscope.engine.results.result import Axis, Column, Plot, Table, Value, padded
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, blocks
from learnscope.engine.studies.common.scatter import drawn_rows, point_size, sample_caption
from learnscope.engine.studies.common.worked import WorkedLine, worked_plot
from learnscope.engine.studies.ensembles.experiment import EnsembleExperiment, TrainingHistory

_MOST_DRAWN = 500
_CELLS_A_STEP = 2_000_000


@dataclass(frozen=True, eq=False)
class BoostingRound:
    """Round `number`: what its member predicts for each training row, and the weights it met."""

    experiment: EnsembleExperiment
    number: int
    row_numbers: Ints
    predicted: Output
    before: Floats

    @cached_property
    def wrong(self) -> Bools:
        return np.asarray(self.predicted != self.experiment.rows.y)

    @cached_property
    def classes(self) -> int:
        """C, which counts only the classes that occur."""
        return max(len(np.unique(self.experiment.rows.y)), 2)

    @cached_property
    def error(self) -> float:
        """ε, the weight of the rows that the member gets wrong."""
        return float(self.before @ self.wrong)

    @property
    def factor(self) -> float:
        """exp α = (C − 1)(1 − ε)/ε. It is NaN where the round ends the boosting."""
        factor = (self.classes - 1) * (1 - self.error) / self.error if self.error else 0
        return factor if factor > 1 + 1e-12 else math.nan

    @property
    def total(self) -> float:
        """Z, the sum of the weights once those of the mistakes are multiplied."""
        return 1 - self.error + self.error * self.factor

    @cached_property
    def multiplied(self) -> Floats:
        return self.before * self.factor ** self.wrong.astype(float)

    @cached_property
    def after(self) -> Floats:
        return self.multiplied / self.total

    def values(self) -> list[Value]:
        return [
            Value("round_error", _("Weighted error ε"), self.error, headline=False),
            Value("round_weight", _("Vote weight"), math.log(self.factor), headline=False),
        ]

    def working(self) -> Plot:
        """From the weighted error to the new weights, with the numbers filled in."""
        error, factor, total = map(format_number, (self.error, self.factor, self.total))
        mistakes = _("Σ w of the mistakes ({count:,} of {rows:,} rows)").format(
            count=int(self.wrong.sum()), rows=len(self.wrong)
        )
        lines = [WorkedLine("ε", [mistakes], self.error)]
        if math.isnan(self.factor):
            caption = (
                _("This member is no better than chance, so no weight changes and boosting ends.")
                if self.error
                else _("This member makes no mistakes, so no weight changes and boosting ends.")
            )
        else:
            more = (" + ln(C − 1)", f" + ln {self.classes - 1}") if self.classes > 2 else ("", "")
            odds = Quotient("1 − ε", "ε"), Quotient(f"1 − {error}", error)
            lines += [
                WorkedLine(
                    "α",
                    [["ln ", *each] for each in zip(odds, more, strict=True)],
                    math.log(self.factor),
                ),
                WorkedLine("Z", ["1 − ε + ε·exp α", f"1 − {error} + {error}·{factor}"], self.total),
                WorkedLine(
                    _("Factor if wrong"),
                    [Quotient("exp α", "Z"), Quotient(factor, total)],
                    self.factor / self.total,
                ),
                WorkedLine(
                    _("Factor if right"), [Quotient("1", "Z"), Quotient("1", total)], 1 / self.total
                ),
            ]
            halved = _("Some books halve α. Their new weights are the same.")
            caption = halved if self.classes == 2 else ""
        title = _("Round {number}, worked out").format(number=self.number)
        return worked_plot("round", title, lines, caption=caption, least_lines=5)

    def plot(self) -> Plot:
        """A stroke for each row, from its weight before the round to that after it."""
        rows = drawn_rows(self.before, most=_MOST_DRAWN)
        numbers = self.row_numbers[rows]
        x, before, size = 1.0 * numbers, self.before[rows], point_size(12 * len(rows))
        after = before if math.isnan(self.factor) else self.after[rows]
        marks: list[Mark] = [
            Line("change", *segments(x, before, x, after), colour=ColourRole.NOISE, width=1),
            Points(
                "before",
                x,
                before,
                size=size - 1.5,
                shape="ring",
                colour=ColourRole.DATA,
                label=_("Before"),
                rows=numbers,
            ),
        ]
        for key, among, ink, label in (
            ("right", ~self.wrong[rows], ColourRole.FIT, _("After, if right")),
            ("wrong", self.wrong[rows], ColourRole.TEST, _("After, if wrong")),
        ):
            at = x[among], after[among]
            marks.append(Points(key, *at, size=size, colour=ink, label=label, rows=numbers[among]))
        top = 1.08 * max(before.max(), after.max())
        return Plot(
            "weights",
            _("The weight of each row"),
            Axis(_("Row"), *padded(x), whole=True),
            Axis(_("Weight"), -0.03 * top, top),
            marks,
            caption=sample_caption(len(rows), len(self.before)),
            numbers=self.table,
        )

    def table(self) -> Table:
        names = np.array(self.experiment.scene.classes, dtype=object)
        verdicts = np.array([_("right"), _("wrong")], dtype=object)
        columns = [
            Column("row", _("Row"), self.row_numbers),
            Column("actual", _("Actual"), names[self.experiment.rows.y].tolist()),
            Column("predicted", _("Predicted"), names[self.predicted].tolist()),
            Column("verdict", "", verdicts[self.wrong.astype(int)].tolist()),
            Column("before", _("Before"), self.before),
            Column(
                "multiplied",
                _("Multiplied"),
                self.multiplied,
                help=_("The weight before, times exp α if the row is wrong. These sum to Z."),
            ),
            Column("after", _("After"), self.after, help=_("Divided by Z, so that they sum to 1.")),
        ]
        title = _("Row weights in round {number}").format(number=self.number)
        return Table("weights", title, columns[:-2] if math.isnan(self.factor) else columns)


def boosting_round(
    experiment: EnsembleExperiment, history: TrainingHistory, number: int, row_numbers: Ints
) -> Task[BoostingRound]:
    """A row's weight is proportional to exp Σ α, over the earlier members that got it wrong."""
    rows, members = experiment.rows, history.ensemble.members
    packed = yield from _mistakes(experiment, history)
    votes, logs = np.array([member.weight for member in members]), np.zeros(len(rows))
    for part in blocks(number - 1, _CELLS_A_STEP // len(rows)):
        logs += votes[part] @ np.unpackbits(packed[part], axis=1, count=len(rows))
        yield Progress(part.stop, number)
    x = history.ensemble.inputs_of(rows)
    predicted = yield from outputs(members[number - 1].function, x, rows)
    return BoostingRound(experiment, number, row_numbers, predicted, softmax(logs))


@cached_task
def _mistakes(experiment: EnsembleExperiment, history: TrainingHistory) -> Task[NDArray[np.uint8]]:
    """Whether each member gets each training row wrong, with eight rows to a byte."""
    rows, packed = experiment.rows, []
    x = history.ensemble.inputs_of(rows)
    for place, member in enumerate(history.ensemble.members):
        progress = Progress(place, history.count)
        predicted = yield from as_subtask(outputs(member.function, x, rows), progress)
        packed.append(np.packbits(predicted != rows.y))
        yield progress
    return np.array(packed)
