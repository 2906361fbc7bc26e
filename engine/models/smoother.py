"""Models whose predictions are linear in the training responses."""

from typing import Protocol, runtime_checkable

from learnscope.engine.core.arrays import Floats
from learnscope.engine.models.base import Curves, RegressionModel, Steps


class LinearSmoother(RegressionModel):
    """A fit is S y, where S depends on x alone. So over the noise, its mean is the fit to f."""

    def fit_sets_and_truth(
        self, x: Floats, y: Floats, truth: Floats, steps: Steps
    ) -> tuple[Curves, Curves]:
        """The fits to `y`, and to the noise-free `truth` at the same x. Override to share work."""
        return self.fit_sets(x, y, steps), self.fit_sets(x, truth, steps)


@runtime_checkable
class Summable(Protocol):
    """Curves that are quicker to add up than to evaluate one by one."""

    def sums(self, members: Floats, x: Floats) -> Floats:
        """The same as `members @ predict(x)`, for `members` shaped (groups, sets)."""
