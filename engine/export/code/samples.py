"""The rows that a script's model learns from, and how they are held out."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.data.problem import problem, unsplit_problem
from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.export.code.plan import Holdout, Sample, Simulation
from learnscope.engine.export.code.tables import DataFiles

_PLAIN_DIGITS = str.maketrans("₁₂", "12")


def table_sample(
    data: TableSource, as_classes: bool, files: DataFiles, with_test: bool = False
) -> Sample:
    whole = unsplit_problem(data, as_classes)
    names, sides = [each.name for each in whole.predictors], data.always_required
    has_gaps = [np.isnan(column).any() for column in whole.train.raw.T]
    with_test = with_test and data.has_labelled_test
    imputed = tuple(
        each.name
        for each, gaps in zip(whole.predictors, has_gaps, strict=True)
        if gaps or (with_test and _is_unknown_in_test(each, data))
    )
    required = [*sides, *([] if data.imputes else data.predictors)]
    positive = None
    if whole.classes and not data.is_averaged:
        positive = whole.classes[data.class_of_interest(whole.classes)]
    # Splits need no predictors, and rows with gaps cannot be encoded.
    rows = replace(whole, train=replace(whole.train, raw=np.nan_to_num(whole.train.raw))).rows
    return Sample(
        files.table(data, [*names, *(each.name for each in sides)], with_test),
        whole.response,
        whole.classes,
        positive,
        whole.predictors,
        rows,
        required=tuple(dict.fromkeys(each.name for each in required if each.missing)),
        imputed=imputed,
        test_required=(whole.response, *(names if data.missing == "drop" else ())),
        exposure=data.exposure,
        group=data.group,
        time=data.time,
    )


def simulated_sample(data: Plane | NoisyCurve, rows: Rows, seed: int, files: DataFiles) -> Sample:
    predictors = tuple(Predictor(each.name.translate(_PLAIN_DIGITS)) for each in rows.predictors)
    columns = [Variable(each.name, x) for each, x in zip(predictors, rows.x.T, strict=True)]
    file = files.copy([*columns, Variable("y", rows.y.astype(float))])
    population = data.population(seed) if isinstance(data, Plane) else None
    positive = data.positive_class(rows.classes, rows.y)
    return Sample(
        Simulation(data, file, population),
        "y",
        rows.classes,
        None if positive is None else rows.classes[positive],
        predictors,
        rows,
    )


def holdout_of(data: TableSource, as_classes: bool, share: float, seed: int) -> Holdout | None:
    if not data.holdout_size(share):
        return None
    split, numbers = problem(data, as_classes, share, seed), np.flatnonzero(data.usable_rows)
    assert split.test is not None
    return Holdout(share, *(np.searchsorted(numbers, p.numbers) for p in (split.train, split.test)))


def with_unseen_levels(sample: Sample, training_sets: Iterable[Ints]) -> Sample:
    """A predictor is imputed too if one of these sets of rows lacks a level of it."""
    raw, lacking = sample.rows.raw, dict.fromkeys(sample.imputed)
    factors = [(p, raw[:, j].astype(int)) for j, p in enumerate(sample.predictors) if p.levels]
    for rows in training_sets if factors else ():
        lacking |= {p.name: None for p, x in factors if len(np.unique(x[rows])) < p.width}
    return replace(sample, imputed=tuple(lacking))


def _is_unknown_in_test(predictor: Predictor, data: TableSource) -> bool:
    assert data.test_set
    if not (column := data.test_set.table.find(predictor.name)):
        return True
    column = replace(column, values=column.values[data.test_set.rows]).pruned()
    levels = column.as_categories.levels if predictor.levels else ()
    return bool(column.missing) or not {*(levels or ())} <= {*(predictor.levels or ())}
