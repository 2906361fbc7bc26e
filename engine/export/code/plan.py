"""What a script must read, prepare, split, fit, print and draw, in no language yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from learnscope.engine.core.arrays import Ints
from learnscope.engine.data.expressions.definitions import Expression
from learnscope.engine.data.formulas.formula import Formula
from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.simulated.population import Population
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.models.base import Model
from learnscope.engine.models.code import Use
from learnscope.engine.studies.bias_variance.settings import BiasVarianceSettings
from learnscope.engine.studies.metrics.settings import MetricsSettings


@dataclass(frozen=True)
class DataFile:
    """A file at `path`, or else CSV `text` for the script to hold. Its first row has the names.

    `missing` are the texts of missing cells. `texts` are the columns in use that hold categories,
    and `dates` those that hold ISO dates, which models take as days since 1970.
    """

    path: str = ""
    text: str = ""
    format: str = "csv"
    """Or "excel" or "stata", for a language that reads those."""
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    sheet: str = ""
    missing: tuple[str, ...] = ("",)
    texts: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """A table, and the steps that prepare it, in their order.

    The `codes` of each column become missing. Then `derived` columns are added, `where` filters,
    and `test_where` sets test rows aside. Summaries in expressions see no such test row.
    The `test_file` has no codes, and only the rows that the filter keeps.
    """

    source: TableSource
    file: DataFile
    test_file: DataFile | None = None
    codes: Mapping[str, tuple[float | str, ...]] = field(default_factory=dict)
    derived: tuple[Expression, ...] = ()
    where: Expression | None = None
    test_where: Expression | None = None


@dataclass(frozen=True, eq=False)
class Simulation:
    """Drawn points in columns x1, x2, z1… or x, with the response in y.

    `file` has the very points. Fresh ones come from the `population`, or from a curve's function.
    """

    source: Plane | NoisyCurve
    file: DataFile
    population: Population | None


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a model learns from, and their roles.

    Rows with a gap in a `required` column are dropped. Gaps in the `imputed` predictors are filled
    from the training rows: with the mean, the commonest level, or a level of their own. A level
    that no training row has is such a gap. A test set drops only rows that lack `test_required`.
    Levels are in the model's order, the baseline first. `rows` are all that are left, unsplit.
    """

    data: Table | Simulation
    response: str
    classes: tuple[str, ...]
    positive: str | None
    predictors: tuple[Predictor, ...]
    rows: Rows
    required: tuple[str, ...] = ()
    imputed: tuple[str, ...] = ()
    test_required: tuple[str, ...] = ()
    exposure: str = ""
    group: str = ""
    time: str = ""
    is_one_against_rest: bool = False
    """Whether many classes are merged into the positive one and the rest before fitting."""


@dataclass(frozen=True, eq=False)
class Holdout:
    """`train` and `test` are places among the sample's rows, from 0."""

    share: float
    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Learner:
    """A model, with its formula as it was read, if it has one.

    In a grid, `cell` has the settings that are searched. A rival with a `grid` is tuned inside each
    split, by the rule `tuning`.
    """

    model: Model
    use: Use
    formula: Formula | None = None
    name: str = ""
    cell: Mapping[str, object] = field(default_factory=dict)
    grid: tuple["Learner", ...] = ()
    tuning: str = ""


@dataclass(frozen=True, eq=False)
class Fit:
    """One fit, for the tab `study`. It is tested on a holdout, a test set or fresh points, if any.

    It prints train_error and test_error, and draws the fit along the one or two `axes`.
    """

    study: str
    view: str
    sample: Sample
    learner: Learner
    holdout: Holdout | None
    has_test_rows: bool
    axes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Resample:
    """The `estimate` of a `measure`. Tuning searches the `grid`, and comparing ranks `rivals`.

    For Metrics, the folds may be those of the training rows of a `holdout`.
    """

    view: str
    sample: Sample
    learner: Learner
    scheme: ResamplingScheme
    measure: str
    grid: tuple[Learner, ...] = ()
    rivals: tuple[Learner, ...] = ()
    """The whole leaderboard, with the tab's own model and the baseline."""
    holdout: Holdout | None = None


@dataclass(frozen=True, eq=False)
class Statistic:
    """The bootstrap of one number, from the rows that have all its columns."""

    table: Table
    expression: Expression
    samples: int
    level: float
    seed: int


@dataclass(frozen=True, eq=False)
class Decompose:
    """Bias and variance at x₀, for the model at each of the compared complexities."""

    settings: BiasVarianceSettings
    learners: tuple[Learner, ...]


@dataclass(frozen=True, eq=False)
class Columns:
    """Predictions that a table holds. Without `classes` they are numbers."""

    table: Table
    actual: str
    predicted: str
    score: str
    classes: tuple[str, ...]
    positive: str | None
    threshold: float | None = None
    """The least score of the positive class, or None where the predicted labels stand."""


@dataclass(frozen=True, eq=False)
class Judge:
    """The measures of predictions. With no `cases`, the settings type or simulate them."""

    settings: MetricsSettings
    cases: Fit | Resample | Columns | None


@dataclass(frozen=True, eq=False)
class Describe:
    """A table's summary, and the plot of a view: of `x` and `y`, or of the numeric `columns`."""

    view: str
    table: Table
    x: str
    y: str
    columns: tuple[str, ...]


Plan = Fit | Resample | Statistic | Decompose | Judge | Describe
