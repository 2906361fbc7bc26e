"""The leaderboard's table: each entry's measures, and its test against the best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.comparison import PairedDifference, paired_t_test
from learnscope.engine.evaluation.leaderboard import EntryScores, shown_measures
from learnscope.engine.evaluation.measures import OF_CLASSES, OF_NUMBERS, Measure
from learnscope.engine.models.baseline import Baseline
from learnscope.engine.results.result import Column, Table
from learnscope.engine.settings.display import setting_text
from learnscope.engine.settings.fields import ControlState
from learnscope.engine.studies.resampling.rivals import RivalActions
from learnscope.engine.studies.resampling.setup import ResamplingSetup


@dataclass(frozen=True, eq=False)
class Ranking:
    """The entries' scores, ranked and tested by one of the measures on show."""

    setup: ResamplingSetup
    scores: Sequence[EntryScores]
    measure: Measure

    @cached_property
    def rows(self) -> list[EntryScores]:
        """The best first. Then come those without this measure, the waiting and the failed."""

        def place(row: EntryScores) -> tuple[bool, bool, float]:
            loss = self.measure.sign * row.value(self.measure)
            return bool(row.failure), row.is_waiting, np.nan_to_num(loss, nan=np.inf)

        return sorted(self.scores, key=place)

    @cached_property
    def tests(self) -> dict[EntryScores, PairedDifference]:
        """Each row that has the measure against the best, which is not among them."""
        name, setup = self.measure.name, self.setup
        ranked = [row for row in self.rows if name in row.estimates]
        return {
            row: paired_t_test(
                row.estimates[name], ranked[0].estimates[name], setup.scheme, len(setup.data)
            )
            for row in ranked[1:]
        }

    def table(self, actions: RivalActions) -> Table:
        shown = shown_measures(self.setup.scheme, self.setup.measure)
        by_measure = {name: self._measure_column(each) for name, each in shown.items()}
        ranked = replace(by_measure[self.measure.name], key="estimate")
        columns = [
            Column("model", _("Model"), list(map(_description, self.rows))),
            *(by_measure | {self.measure.name: ranked}).values(),
            *self._test_columns(),
            self._time_column(),
        ]
        return Table(
            "ranking",
            _("Ranked by {measure}, on the same splits").format(measure=self.label),
            columns,
            actions=actions.of_table(),
            row_actions=[actions.of_row(row.entry) if row.estimates else {} for row in self.rows],
            remarks=[_("Waiting…") if row.is_waiting else row.failure for row in self.rows],
            sorted_by=("estimate", self.measure.sign < 0),
            json_columns=[
                by_measure[self.measure.name],
                Column("tuning", "", [row.entry.tuning for row in self.rows]),
                Column("chosen", "", [row.chosen for row in self.rows]),
                Column("failure", "", [row.failure for row in self.rows]),
            ],
        )

    @property
    def label(self) -> str:
        return self.measure.label(self.setup.data.rows.classes)

    def _cells(self, cell: Callable[[EntryScores], Cell]) -> list[Cell]:
        return [cell(row) if row.estimates else None for row in self.rows]

    def _measure_column(self, measure: Measure) -> Column:
        values = np.array([row.value(measure) for row in self.rows])
        label = measure.label(self.setup.data.rows.classes)
        short = label if measure.is_macro else _((OF_CLASSES | OF_NUMBERS)[measure.name])
        about = _("{measure}. Click to rank and test by it.").format(measure=label)
        reasons = (measure.why_undefined_for(row.entry.model) for row in self.rows)
        return Column(
            measure.name,
            short,
            values.tolist(),
            help="\n".join([about, *filter(None, dict.fromkeys(reasons))]),
            decimals=_decimals(measure),
            best=_least(measure.sign * values),
            sort={"rank_by": "auto" if measure == self.setup.measure else measure.name},
        )

    def _test_columns(self) -> list[Column]:
        def of_test(key: str, label: str, part: str, about: str) -> Column:
            def cell(row: EntryScores) -> Cell:
                return getattr(self.tests[row], part) if row in self.tests else ""

            decimals = 3 if key == "p_value" else _decimals(self.measure)
            return Column(
                key, label, self._cells(cell), help=about, decimals=decimals, undefined="–"
            )

        def sd(row: EntryScores) -> Cell:
            estimate = row.estimates.get(self.measure.name)
            return float(estimate.sd[0]) if estimate else None

        difference = _("Difference in {measure}").format(measure=self.label)
        interval = _("95 % interval, corrected")
        return [
            Column(
                "sd",
                _("SD"),
                self._cells(sd),
                help=_("SD over splits"),
                decimals=_decimals(self.measure),
            ),
            of_test("difference", _("Difference"), "mean", difference),
            of_test("low", _("95 % from"), "low", interval),
            of_test("high", _("to"), "high", interval),
            of_test("p_value", "p", "p_value", _("The corrected t-test against the best.")),
        ]

    def _time_column(self) -> Column:
        of_models = [np.nan if _is_baseline(row) else round(row.seconds, 2) for row in self.rows]
        return Column(
            "seconds",
            _("Time (s)"),
            self._cells(lambda row: row.seconds),
            decimals=2,
            help=_(
                "Processor time to tune, fit and predict in all the splits. It varies a little."
            ),
            best=_least(of_models),
            is_repeatable=False,
        )


def _description(row: EntryScores) -> str:
    """A tuned entry says so whatever its name, and gives the settings chosen on all rows."""
    entry, title = row.entry, row.entry.title
    if entry.tuning and not title.startswith(entry.unnamed.title):
        title = _("{model}, tuned").format(model=title)
    # The choice comes before the grid, which is what a narrow column can best lose.
    name = title.removesuffix(f" ({entry.grid})")
    return f"{name}: {_choice_in_words(row)}{title.removeprefix(name)}" if row.chosen else title


def _choice_in_words(row: EntryScores) -> str:
    """The tuned settings as their controls name them. `chosen` leaves out the prefix “base.”."""
    words = {
        key: f"{_(kind.label)} = {setting_text(kind, value, ControlState())}"
        for key, kind, value in row.entry.model.walk()
    }
    keys = (typed.partition("=")[0] for typed in row.chosen.split(", "))
    return ", ".join(words.get(key) or words.get(f"base.{key}", key) for key in keys)


def _decimals(measure: Measure) -> int | None:
    """Fixed, for a measure that is not in the response's units."""
    return 4 if measure.classes or measure.name == "r2" else None


def _is_baseline(row: EntryScores) -> bool:
    return isinstance(row.entry.model, Baseline)


def _least(values: Sequence[float] | Floats) -> list[int]:
    """The places of the least value, allowing for rounding."""
    return np.flatnonzero(np.isclose(values, np.fmin.reduce(values), 1e-12, 0)).tolist()
