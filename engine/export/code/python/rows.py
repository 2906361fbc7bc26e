"""The part of a script that gives the columns their roles, and splits the rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.data.holdout import groups_held_out
from learnscope.engine.data.rows import Predictor
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.export.code.plan import Holdout, Sample, Simulation, Table
from learnscope.engine.export.code.python.data import Frame, prepare, training_rows
from learnscope.engine.export.code.python.expressions import TEXT, TRUTH
from learnscope.engine.export.code.python.simulations import simulate
from learnscope.engine.export.code.python.source import Source, no_equivalent, number


@dataclass(frozen=True)
class Roles:
    """A sample as the script holds it. `train` names the data frame of its training rows."""

    sample: Sample
    frame: Frame
    train: str

    def y(self, rows: str) -> str:
        sample = self.sample
        column = f"{rows}[{sample.response!r}]"
        if sample.is_one_against_rest:
            return f"({column} == {self.frame.value(sample.response, sample.positive or '')!r})"
        return column

    @property
    def classes(self) -> list[Any]:
        if self.sample.is_one_against_rest:
            return [False, True]
        return self.frame.values(self.sample.response, self.sample.classes)

    @property
    def positive(self) -> Any:
        sample = self.sample
        if sample.is_one_against_rest or sample.positive is None:
            return sample.is_one_against_rest or None
        return self.frame.value(sample.response, sample.positive)

    def strata(self, rows: str) -> str:
        """The classes, numbered if their order is not the sorted one, since draws follow it."""
        return self._in_order(rows, self.sample.response, self.sample.classes)

    def groups(self, rows: str) -> str:
        table = self.sample.data
        assert isinstance(table, Table)
        source, name = table.source, self.sample.group
        if not source.group_copies:
            return self._in_order(rows, name, source.typed.by_name[name].levels or ())
        if name:
            raise no_equivalent(_("groups that are joined by copies of a row"))
        columns = f"[{self.sample.response!r}, *predictors]"
        return f"{rows}.groupby({columns}, sort=False, dropna=False).ngroup()"

    def _in_order(self, rows: str, name: str, levels: tuple[str, ...]) -> str:
        values: list[Any] = self.frame.values(name, levels)
        column = f"{rows}[{name!r}]"
        return column if values == sorted(values) else f"pd.Categorical({column}, {values}).codes"


def take_rows(
    out: Source, sample: Sample, seed: int, holdout: Holdout | None, with_test: bool
) -> Roles:
    """Leave the training rows, any `test` rows, and the list of `predictors` in the script."""
    names = f"predictors = {[each.name for each in sample.predictors]!r}"
    if isinstance(table := sample.data, Simulation):
        simulate(out, sample, seed, with_test)
        out.add(names)
        return Roles(sample, Frame(), "data")
    frame = prepare(out, table)
    has_test_set = with_test and table.source.has_test_table
    if not has_test_set:
        training_rows(out, table)
    out.add(names)
    for each in sample.predictors:
        if each.levels is not None:
            _categorise(out, frame, each)
    required = f".dropna(subset={[*sample.required]!r})" * bool(sample.required)
    if has_test_set:
        out.add(f"train = data.loc[~is_test]{required}")
        out.add(f"test = data.loc[is_test].dropna(subset={[*sample.test_required]!r})")
    elif required:
        out.add(f"data = data{required}")
    response = frame.columns[sample.response]
    roles = Roles(sample, frame, "train" if has_test_set or holdout else "data")
    if response.type is TRUTH and response.has_gaps:
        for rows in ("train", "test") if has_test_set else ("data",):
            out.add(f"{rows} = {rows}.astype({{{sample.response!r}: bool}})")
    if any(isinstance(each, float) for each in roles.classes):
        raise no_equivalent(_("classes that are fractions"))
    if holdout:
        _hold_out(out, roles, holdout, seed)
    return roles


def _categorise(out: Source, frame: Frame, predictor: Predictor) -> None:
    levels, column = predictor.levels or (), f"data[{predictor.name!r}]"
    values = frame.values(predictor.name, levels[: len(levels) - predictor.has_gap_level])
    code = f'{column}.astype("category").cat.set_categories({values!r})'
    out.add(f"{column} = {code}")
    if predictor.has_gap_level:
        # A level of another type than the others would not sort.
        named = ".cat.rename_categories(str)" * (frame.columns[predictor.name].type is not TEXT)
        out.add(
            f"{column} = {column}{named}.cat.add_categories({levels[-1]!r}).fillna({levels[-1]!r})"
        )


def _hold_out(out: Source, roles: Roles, holdout: Holdout, seed: int) -> None:
    sample, rows = roles.sample, roles.sample.rows
    if rows.times is not None:
        cut, times = number(rows.times[holdout.test].min()), f"data[{sample.time!r}]"
        out.comment("The latest rows test.")
        out.add(f"train, test = data[{times} < {cut}], data[{_starts(roles)} >= {cut}]")
    elif rows.groups is not None:
        count = groups_held_out(len(np.unique(rows.groups)), holdout.share)
        out.add(f"splitter = GroupShuffleSplit(1, test_size={count}, random_state={seed})")
        out.add(f"kept, held = next(splitter.split(data, groups={roles.groups('data')}))")
        out.add("train, test = data.iloc[kept], data.iloc[held]")
    elif sample.classes and np.bincount(rows.y).min() < 2:
        out.comment("A class of one row cannot be stratified, so Learnscope's rows are listed.")
        out.add(f"test = data.iloc[{holdout.test.tolist()}]", "train = data.drop(test.index)")
    else:
        strata = f", stratify={roles.strata('data')}" * bool(sample.classes)
        options = f"test_size={len(holdout.test)}, random_state={seed}{strata}"
        out.add(f"train, test = train_test_split(data, {options})")


def _starts(roles: Roles, rows: str = "data") -> str:
    """The first time of each row's group, or else the row's own time."""
    sample = roles.sample
    times = f"{rows}[{sample.time!r}]"
    if sample.time and any(p.name == sample.time and p.levels for p in sample.predictors):
        raise no_equivalent(_("a time that is also a categorical predictor"))
    if not sample.time:
        times = f"pd.Series(range(len({rows})), {rows}.index)"
    if sample.rows.groups is None:
        return times
    return f'{times}.groupby({roles.groups(rows)}).transform("min")'


def define_splits(out: Source, roles: Roles, scheme: ResamplingScheme) -> None:
    """Leave in `splits` the training and the test rows of each split of X and y."""
    sample, rows, frame = roles.sample, roles.sample.rows, roles.train
    if scheme.follows_time(rows):
        _forward_splits(out, roles, scheme)
        return
    seeded, count = f"random_state={scheme.seed}", scheme.count(len(rows))
    shuffled = f"{scheme.folds}, shuffle=True, {seeded}"
    if rows.groups is None:
        kind = "Stratified" * scheme.stratifies(rows)
        size = int(scheme.test_size(len(rows)))
        splitter = {
            "loo": "LeaveOneOut()",
            "repeated": f"Repeated{kind}KFold(n_splits={scheme.folds}, "
            f"n_repeats={scheme.repeats}, {seeded})",
            **dict.fromkeys(("kfold", "stratified"), f"{kind}KFold({shuffled})"),
        }.get(scheme.method, f"{kind}ShuffleSplit({count}, test_size={size}, {seeded})")
        is_ordered = kind and not scheme.has_folds and roles.strata(frame) != roles.y(frame)
        out.add(f"splits = list({splitter}.split(X, {roles.strata(frame) if is_ordered else 'y'}))")
        return
    out.add(f"groups = {roles.groups(frame)}")
    if scheme.method == "repeated":
        out.add(f"rng = np.random.RandomState({scheme.seed})")
        out.add(f"splitter = GroupKFold({scheme.folds}, shuffle=True, random_state=rng)")
        out.add(
            f"splits = [s for _ in range({scheme.repeats}) for s in splitter.split(X, y, groups)]"
        )
        return
    is_stratified = scheme.method == "stratified" and scheme.stratified_groups(rows) is not None
    size = groups_held_out(len(np.unique(rows.groups)), scheme.holdout)
    splitter = f"GroupShuffleSplit({count}, test_size={size}, {seeded})"
    if scheme.has_folds:
        splitter = f"{'Stratified' * is_stratified}GroupKFold({shuffled})"
    elif scheme.method == "loo":
        splitter = "LeaveOneGroupOut()"
    strata = roles.strata(frame) if is_stratified and not sample.is_one_against_rest else "y"
    out.add(f"splits = list({splitter}.split(X, {strata}, groups))")


def _forward_splits(out: Source, roles: Roles, scheme: ResamplingScheme) -> None:
    sample, rows, frame = roles.sample, roles.sample.rows, roles.train
    if rows.times is None and rows.groups is None:
        out.add(f"splits = list(TimeSeriesSplit({scheme.folds}).split(X))")
        return
    out.add(f"times = {f'{frame}[{sample.time!r}]' if sample.time else 'np.arange(len(X))'}")
    out.add(f"starts = {'times' if rows.groups is None else _starts(roles, frame)}")
    out.add("cuts = np.unique(starts)")
    if scheme.method == "holdout":
        assert rows.times is not None
        cut = number(rows.times[next(scheme.splits(rows)).test].min())
        out.add(f"periods = [cuts[cuts >= {cut}]]")
    else:
        out.add(
            f"periods = [cuts[later] for _, later in TimeSeriesSplit({scheme.folds}).split(cuts)]"
        )
    pair = "(np.flatnonzero(times < period[0]), np.flatnonzero(starts.isin(period)))"
    out.add(f"splits = [{pair} for period in periods]")
