"""Permutation importance: the rise in held-out error when one predictor is shuffled."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.models.ensembles.committee import Output, Tally, TreeVoter, mean_loss
from learnscope.engine.models.predicting import outputs
from learnscope.engine.results.marks import Bars, Ink, Line, Mark, Rule, segments
from learnscope.engine.results.result import Axis, Column, Plot, Table, padded
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.threads import parallel_list
from learnscope.engine.studies.ensembles.growth import Growth
from learnscope.engine.studies.scenes.base import Scene, Unseen

_SHUFFLES = 5
_MOST_ROWS = 2_000
_MOST_DRAWN = 20


def _scored(scene: Scene) -> tuple[Unseen, Ints]:
    """The test rows, and the places of those with a response."""
    unseen = scene.unseen()
    if unseen is None or np.isnan(unseen.labels).all():
        raise InputError(_("This view measures test error, and there are no test rows."), "view")
    return unseen, np.flatnonzero(~np.isnan(unseen.labels))


@cached_task
def rises(scene: Scene, growth: Growth, count: int) -> Task[Floats]:
    """The rise in error for the first `count` members, shaped (predictors, shuffles)."""
    (unseen, labelled), random = _scored(scene), np.random.default_rng([scene.seed, 8])
    rows = random.permutation(labelled)[:_MOST_ROWS]
    x, y = unseen.x[rows], unseen.labels[rows]
    rule = growth.committee.rule
    members = growth.committee.members[:count]
    training = scene.training
    unshuffled, before = Tally(rule, len(x)), dict[int, Output]()
    for place, member in enumerate(members):
        unshuffled.add(output := (yield from outputs(member.voter, x, training)), member.weight)
        before |= {place: output} if isinstance(member.voter, TreeVoter) else {}

    def shuffled(columns: slice, shuffles: Floats) -> Task[list[float]]:
        copies, tally = np.tile(x, (_SHUFFLES, 1)), Tally(rule, _SHUFFLES * len(x))
        copies[:, columns] = shuffles
        for place, member in enumerate(members):
            # Of many predictors, a tree asks about few.
            if isinstance(member.voter, TreeVoter) and not member.voter.asks_about(columns):
                tally.add(np.tile(before[place], _SHUFFLES), member.weight)
            else:
                tally.add((yield from outputs(member.voter, copies, training)), member.weight)
        return [mean_loss(part, y) for part in np.split(tally.prediction(), _SHUFFLES)]

    def each_predictor() -> Iterator[Task[list[float]]]:
        # The columns of one categorical predictor are shuffled together.
        for start, stop in pairwise(accumulate(widths, initial=0)):
            shuffles = [random.permutation(x[:, start:stop]) for _shuffle in range(_SHUFFLES)]
            yield shuffled(slice(start, stop), np.vstack(shuffles))

    widths = [predictor.width for predictor in training.named_predictors]
    found = yield from parallel_list(each_predictor(), len(widths), _SHUFFLES * x.size)
    return np.array(found) - mean_loss(unshuffled.prediction(), y)


def shown(scene: Scene, found: Floats) -> tuple[Plot, Table]:
    order = np.argsort(-found.mean(axis=1), kind="stable")
    names = [scene.training.named_predictors[place].name for place in order]
    means, spreads = found[order].mean(axis=1), found[order].std(axis=1, ddof=1)
    measure = _("Rise in error rate") if scene.classes else _("Rise in MSE")
    columns = [
        Column("predictor", _("Predictor"), names),
        Column("importance", measure, means),
        Column("sd", _("SD"), spreads),
    ]
    table = Table("importance", _("Over {count} shuffles").format(count=_SHUFFLES), columns)
    unseen, labelled = _scored(scene)
    title = _("Permutation importance, on {rows}").format(rows=unseen.about)
    x = Axis(measure, *padded([*(means - spreads), *(means + spreads), 0]))

    def page(start: int) -> Plot:
        part = slice(start, start + _MOST_DRAWN)
        captions, count = [], len(names[part])
        if count < len(names):
            text = _("Ranks {first} to {last} of {count:,} predictors; the table has all.")
            captions.append(text.format(first=start + 1, last=start + count, count=len(names)))
        if (used := min(len(labelled), _MOST_ROWS)) < len(unseen.labels):
            captions.append(_("Measured on {count:,} of those rows.").format(count=used))
        key = f"importance-{start // _MOST_DRAWN + 1}" if start else "importance"
        marks = _bars(means[part], spreads[part])
        y = _ranks(names[part])
        return Plot(key, title, x, y, marks, caption=" ".join(captions), numbers=table)

    starts = range(0, len(names), _MOST_DRAWN)
    return replace(page(0), pages=lambda: list(map(page, starts))), table


def _bars(means: Floats, spreads: Floats) -> list[Mark]:
    places = np.arange(float(len(means)))
    left, right = np.minimum(means, 0), np.maximum(means, 0)
    whiskers = segments(means - spreads, places, means + spreads, places)
    return [
        Bars(
            "means",
            left,
            right,
            places - 0.35,
            places + 0.35,
            colour=Ink.FIT,
            opacity=0.75,
            label=_("Mean"),
        ),
        Line("spreads", *whiskers, width=1.5, label=_("± 1 SD")),
        Rule("zero", "x", 0, colour=Ink.NOISE),
    ]


def _ranks(names: list[str]) -> Axis:
    spare = max(5 - len(names), 0) / 2
    ticks = tuple((float(place), name) for place, name in enumerate(names))
    return Axis("", -0.6 - spare, len(names) - 0.4 + spare, flipped=True, ticks=ticks)
