"""The experiment: fit the members one by one, and measure the ensemble after each."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import Model
from learnscope.engine.models.ensembles.base import Ensemble
from learnscope.engine.models.ensembles.committee import FittedEnsemble, Member, Tally, mean_loss
from learnscope.engine.models.predicting import outputs, voter_of
from learnscope.engine.runtime.cache import cached, cached_task
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, shown_by
from learnscope.engine.studies.scenes.base import NumericTestSet, Scene, TestSet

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
    def corrects(self) -> bool:
        """Whether a member only corrects those before it, and predicts nothing by itself."""
        return self.model.rule(self.rows).start is not None

    @property
    def error_names(self) -> tuple[str, str]:
        """Those of the training and the test error."""
        if self.scene.classes:
            return _("Training error"), _("Test error")
        return _("Training MSE"), _("Test MSE")

    @property
    def test_set(self) -> TestSet | NumericTestSet | None:
        return _test_set(self.scene)


@dataclass(frozen=True, eq=False)
class Growth:
    """`errors` has the training, test and out-of-bag error after each member, NaN if undefined."""

    committee: FittedEnsemble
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


@cached_task
def growing(trial: Trial) -> Generator[Progress | Callable[[], Growth], None, Growth]:
    """Yields progress, and after each member a function that gives the growth so far.

    Each growth shares its arrays and its list of members with the next, so it costs nothing.
    """
    model, rows, test = trial.model, trial.rows, trial.test_set
    rule, members, errors = model.rule(rows), list[Member](), np.full((model.size, 3), np.nan)
    train, out_of_bag = Tally(rule, len(rows)), Tally(rule, len(rows))
    tested = Tally(rule, len(test.points) if test else 0)
    additions = model.growing(rows, is_measured=True)
    never_out = 0
    while True:
        try:
            added = next(additions)
        except StopIteration as end:
            committee = FittedEnsemble(rule, members, end.value or ())
            return Growth(committee, errors[: len(members)], never_out)
        if isinstance(added, Progress):
            yield Progress(len(members), model.size)
            continue
        assert added.output is not None
        member, found = added.member, errors[len(members)]
        members.append(member)
        train.add(added.output, member.weight)
        found[0] = mean_loss(train.prediction(), rows.y)
        if test:
            testing = outputs(member.voter, test.points, rows)
            tested.add(
                (yield from as_subtask(testing, Progress(len(members) - 1, model.size))),
                member.weight,
            )
            found[1] = test.error(tested.prediction())
        if added.draws is not None:
            out_of_bag.add(added.output, 1.0 * (added.draws == 0))
            judged = out_of_bag.weights > 0
            found[2] = mean_loss(out_of_bag.prediction()[judged], rows.y[judged])
            never_out = len(rows) - int(np.count_nonzero(judged))
        yield partial(Growth, FittedEnsemble(rule, members), errors[: len(members)], never_out)
        yield Progress(len(members), model.size)


def grown(trial: Trial) -> Task[Growth]:
    return shown_by(growing(trial), None)


@cached_task
def single_error(scene: Scene, noise: float, model: Model) -> Task[float]:
    """The test error of one model fitted to all the training rows, or NaN without a test set."""
    if (test := _test_set(scene)) is None:
        return np.nan
    rows = _with_noise(scene, noise)
    voter = yield from voter_of(model, rows)
    return test.error((yield from outputs(voter, test.points, rows)))
