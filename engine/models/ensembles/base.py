"""What all ensembles share."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import (
    Model,
    Path,
    check_suits,
    check_work,
    traits,
)
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.ensembles.committee import (
    FittedEnsemble,
    Member,
    Output,
    TallyRule,
    TreeVoter,
    Voter,
)
from learnscope.engine.models.predicting import voter_of
from learnscope.engine.models.singles import SINGLES
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.runtime.progress import Progress, Task, as_task, run_to_end
from learnscope.engine.settings.base import Nested
from learnscope.engine.settings.fields import Number, Place

BASES = {model.id: model for model in SINGLES if not model.has(Capability.COUNTS_ONLY)}
MEMBERS_PATH = Path(
    "members",
    N_("Members"),
    N_("{} members"),
    1,
    5_000,
    examples=(1, 5, 20, 100),
    grid=(1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100),
    larger_is_flexible=True,
    log=True,
)
Members = Annotated[
    int,
    Number(
        MEMBERS_PATH.label,
        1,
        MEMBERS_PATH.maximum,
        whole=True,
        slider=(1, 1_000),
        log=True,
        help=N_("How many models are fitted."),
        place=Place.MODEL,
    ),
]
AnyBase = Annotated[
    Model, Nested(N_("Base model"), BASES, help=N_("What each member is."), place=Place.MODEL)
]
TreeBase = Annotated[
    Tree,
    Nested(N_("Base model"), {Tree.id: Tree}, help=N_("What each member is."), place=Place.MODEL),
]
_MOST_BYTES = 4 * 2**30


@dataclass(frozen=True, eq=False)
class Addition:
    """A new member, with any output on the training rows and, in bagging, its draws of each."""

    member: Member
    output: Output | None = None
    draws: Ints | None = None


Growing = Generator[Addition | Progress, None, Sequence[str] | None]
"""Yields the members, and returns any notes on how it went."""


@dataclass(frozen=True, eq=False)
class Assignment:
    """What one member was asked to learn from some rows: how much each counted, or its residual.

    Over all the training rows, `weights` sum to 1.
    """

    draws: Ints | None = None
    weights: Floats | None = None
    residuals: Floats | None = None


Assignments = Callable[[int], Assignment]
"""Each member's assignment, by its place."""


class Ensemble(Model):
    capabilities = Capability.REGRESSION | Capability.CLASSIFICATION
    path = MEMBERS_PATH
    is_parametric = False
    error_label: ClassVar[str]
    """What its members' `error` is."""

    @abstractmethod
    def growing(self, rows: Rows, is_measured: bool) -> Growing:
        """Unless it `is_measured`, a member may come without its output and its error."""

    def rule(self, rows: Rows) -> TallyRule:
        return TallyRule(len(rows.classes))

    def assignments(self, committee: FittedEnsemble, rows: Rows, some: Ints) -> Assignments:
        """For just `some` of the rows. Nothing is refitted."""
        return lambda place: Assignment()

    @property
    def single(self) -> Model | None:
        """The model to compare it with."""
        return getattr(self, "base", None)

    @property
    def size(self) -> int:
        return int(self.complexity)

    @property
    def counts_votes(self) -> bool:
        return True

    def name_at(self, step: float) -> str:
        return _("1 member") if step == 1 else super().name_at(step)

    def remark(self) -> str:
        return traits(self.is_parametric, is_lazy=bool(self.single and self.single.is_lazy))

    def fitting(self, rows: Rows) -> Task[FittedEnsemble]:
        growing, members = self.growing(rows, is_measured=False), list[Member]()
        while True:
            try:
                step = next(growing)
            except StopIteration as end:
                return FittedEnsemble(self.rule(rows), members, end.value or ())
            members += [step.member] if isinstance(step, Addition) else []
            yield Progress(len(members), self.size)

    def fit(self, rows: Rows) -> FittedEnsemble:
        return run_to_end(self.fitting(rows))

    def sets_at_once(self, rows: int) -> int:
        return 1


def check_member(model: Model, rows: Rows, field: str) -> None:
    check_suits(model, bool(rows.classes), field)
    model.checked([model.complexity], len(rows), field)


def check_size(base: Model, rows: Rows, members: int, trees_each: int = 1) -> None:
    check_work(members * trees_each, rows.x.size, "model.members")
    # A stored sample, and what is built from it. A GLM or an SVM keeps something for each class.
    each = 8 * len(rows) * (3 * rows.x.shape[1] + len(rows.classes))
    if isinstance(base, Tree):
        leaves = min(
            len(rows) / base.min_leaf / (4 if rows.classes else 1), 2 ** min(base.complexity, 40)
        )
        each = int(50 * leaves * trees_each)
    if members * each > _MOST_BYTES:
        message = _("On this many rows, at most {most:,} such members fit in memory.")
        raise InputError(message.format(most=_MOST_BYTES // each), "model.members")


def trainer(
    base: Model, rows: Rows, members: int, columns: int | None = None
) -> Callable[[Floats | Ints, int], Task[Voter]]:
    """Fits the base to the rows, given their weights and a seed.

    Only a tree takes fractions. For any other model the weights say how often each row is repeated.
    """
    check_member(base, rows, "model.base")
    check_size(base, rows, members)
    if isinstance(base, Tree):
        grow, y, classes = base.grower(rows), rows.y.astype(float), len(rows.classes)
        return lambda weights, seed: as_task(
            lambda: TreeVoter(
                grow(y, classes, weights, columns_per_split=columns, seed=seed).bare()
            )
        )
    return lambda weights, seed: voter_of(
        base, rows.take(np.repeat(np.arange(len(rows)), weights.astype(int)))
    )


def contiguous(rows: Rows) -> Rows:
    """Trees would copy any other layout once for each member."""
    return replace(rows, x=np.ascontiguousarray(rows.x, dtype=float))
