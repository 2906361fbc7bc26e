"""The experiment: fit the members one by one, and measure the ensemble after each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.cache import cached, cached_stage
from engine.data.rows import Rows
from engine.models.base import Model
from engine.models.ensembles.base import Ensemble
from engine.models.ensembles.committee import Committee, Member, ModelVoter, Tally, mean_loss
from engine.progress import Progress, Stage, blocks
from engine.studies.scenes.base import NumericTestSet, Scene, TestSet

# A population is integrated on this many nodes a side, which is good to about three decimals.
_NODES = 100


@dataclass(frozen=True)
class Trial:
    """`noise` is the share of training labels that are changed to another class."""

    scene: Scene
    model: Ensemble
    noise: float

    @property
    def rows(self) -> Rows:
        return _with_noise(self.scene, self.noise)

    @property
    def test_set(self) -> TestSet | NumericTestSet | None:
        return _test_set(self.scene)


@dataclass(frozen=True, eq=False)
class Growth:
    """`errors` has the training, test and out-of-bag error after each member, NaN if undefined."""

    committee: Committee
    errors: Floats
    never_out: int = 0

    @property
    def count(self) -> int:
        return len(self.errors)


@cached
def _with_noise(scene: Scene, noise: float) -> Rows:
    rows = scene.training
    present = np.unique(rows.y) if rows.classes and noise else np.empty(0)
    if len(present) < 2:
        return rows
    chance, which = np.random.default_rng([scene.seed, 7]).random((len(rows), 2)).T
    others = np.searchsorted(present, rows.y) + 1 + (which * (len(present) - 1)).astype(int)
    return replace(rows, y=np.where(chance < noise, np.take(present, others, mode="wrap"), rows.y))


@cached
def _test_set(scene: Scene) -> TestSet | NumericTestSet | None:
    found = scene.test_set(_NODES if scene.population else None)
    return found and replace(found, points=np.ascontiguousarray(found.points))


def growing(trial: Trial) -> Iterator[Growth]:
    """The growth so far after each member, and once more with the notes on how it ended.

    Each shares its arrays and its list of members with the next, so it costs nothing to make.
    """
    model, rows, test = trial.model, trial.rows, trial.test_set
    rule, members, errors = model.rule(rows), list[Member](), np.full((model.size, 3), np.nan)
    train, out_of_bag = Tally(rule, len(rows)), Tally(rule, len(rows))
    tested, additions, never_out = (
        Tally(rule, len(test.points) if test else 0),
        model.growing(rows),
        0,
    )
    while True:
        try:
            added = next(additions)
        except StopIteration as end:
            yield Growth(
                Committee(rule, members, end.value or ()), errors[: len(members)], never_out
            )
            return
        member, found = added.member, errors[len(members)]
        members.append(member)
        train.add(added.output, member.weight)
        found[0] = mean_loss(train.prediction(), rows.y)
        if test:
            tested.add(member.voter(test.points), member.weight)
            found[1] = test.error(tested.prediction())
        if added.draws is not None:
            out_of_bag.add(added.output, 1.0 * (added.draws == 0))
            judged = out_of_bag.weights > 0
            found[2] = mean_loss(out_of_bag.prediction()[judged], rows.y[judged])
            never_out = len(rows) - int(np.count_nonzero(judged))
        yield Growth(Committee(rule, members), errors[: len(members)], never_out)


@cached_stage
def grown(trial: Trial) -> Stage[Growth]:
    for growth in growing(trial):
        yield Progress(growth.count, trial.model.size)
    return growth


@cached_stage
def single_error(scene: Scene, noise: float, model: Model) -> Stage[float]:
    """The test error of one model fitted to all the training rows, or NaN without a test set."""
    if (test := _test_set(scene)) is None:
        return np.nan
    voter = ModelVoter(
        (yield from model.fitting(_with_noise(scene, noise))), model.complexity, bool(scene.classes)
    )
    parts = []
    for block in blocks(len(test.points), max(int(2e6 / voter.work(1)), 64)):
        parts.append(voter(test.points[block]))
        yield Progress(block.stop, len(test.points))
    return test.error(np.concatenate(parts))
