"""Holdouts, folds and bootstrap samples in R.

R cannot repeat scikit-learn's draws. So Learnscope's own rows are listed where that is short, and
otherwise R draws in the same manner.
"""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.holdout import groups_held_out, holdout_count, start_times
from learnscope.engine.evaluation.splits import ResamplingScheme, Split
from learnscope.engine.export.code.plan import Holdout
from learnscope.engine.export.code.r.samples import SampleCode
from learnscope.engine.export.code.r.syntax import comment, literal, vector
from learnscope.engine.models.r_code import RANDOM, braced, lines_of, no_equivalent

MOST_LISTED = 600
"""A script lists no more numbers of rows or folds than this."""
_SPLIT = "list(train = which(!{0}), test = which({0}))"


@dataclass(frozen=True)
class SplitCode:
    """Splits of the rows in `data`."""

    code: SampleCode

    def holdout(self, holdout: Holdout) -> str:
        """Code for `train` and `test`."""
        rows = self.code.sample.rows
        if rows.times is not None:
            lines = [self._time(), f"split <- {self._in_time(holdout.train, holdout.test)}"]
            return lines_of(*lines, "train <- data[split$train, ]", "test <- data[split$test, ]")
        if len(holdout.test) <= MOST_LISTED:
            about = comment("The rows that Learnscope held out at random.")
            lines = [about, f"held_out <- {vector(holdout.test + 1)}"]
        else:
            draw = self._held_out(holdout.share)
            lines = [comment(RANDOM), self._groups(), f"held_out <- which({draw})"]
        return lines_of(*lines, "train <- data[-held_out, ]", "test <- data[held_out, ]")

    def scheme(self, scheme: ResamplingScheme) -> str:
        """Code for `splits`: a list, with the rows that `train` and those that `test` in each."""
        rows = self.code.sample.rows
        if scheme.follows_time(rows):
            each = ",\n".join(self._in_time(s.train, s.test) for s in scheme.splits(rows))
            return lines_of(self._time(), f"splits <- list({braced(each)[1:-1]})")
        if scheme.is_bootstrap:
            return self._bootstrap(scheme.samples)
        if scheme.leaves_one_row_out(rows):
            return "splits <- lapply(1:nrow(data), function(i) list(train = -i, test = i))"
        if scheme.method == "loo":
            return lines_of(self._groups(), f"splits <- {_by_fold('group')}")
        if scheme.count(len(rows)) * scheme.test_size(len(rows)) <= MOST_LISTED + 0.5:
            return _listed(list(scheme.splits(rows)), scheme.method in ("kfold", "stratified"))
        repeats = scheme.repeats if scheme.method in ("repeated", "subsampling") else 1
        if scheme.has_folds:
            folds = self.folds(scheme.folds, scheme.method != "kfold")
            draw = braced(f"fold <- {folds}", _by_fold("fold"))
        else:
            one = _SPLIT.format("is_out")
            draw = braced(f"is_out <- {self._held_out(scheme.holdout)}", f"list({one})")
        drawn = f"do.call(c, replicate({repeats}, draw_splits(), simplify = FALSE))"
        return lines_of(
            comment(RANDOM),
            self._groups(),
            f"draw_splits <- function() {draw}",
            f"splits <- {drawn if repeats > 1 else 'draw_splits()'}",
        )

    def inner(self) -> str:
        """Code for `inner_splits(data)`, the five folds of tuning inside a training set."""
        if self.code.sample.rows.times is not None:
            raise no_equivalent(_("tuning inside splits by time"))
        body = braced(self._groups(), f"fold <- {self.folds(5, True)}", _by_fold("fold"))
        return lines_of(comment(RANDOM), f"inner_splits <- function(data) {body}")

    def folds(self, count: int, is_stratified: bool) -> str:
        sample = self.code.sample
        if sample.rows.groups is not None:
            return f"sample(rep_len(1:{count}, max(group)))[group]"
        if not (is_stratified and sample.classes):
            return f"sample(rep_len(1:{count}, nrow(data)))"
        return f'rank(data${self.code.response}, ties.method = "random") %% {count} + 1'

    def _held_out(self, share: float) -> str:
        rows = self.code.sample.rows
        if rows.groups is not None:
            count = groups_held_out(len(np.unique(rows.groups)), share)
            return f"group %in% sample(max(group), {count})"
        if not rows.classes:
            return f"1:nrow(data) %in% sample(nrow(data), {holdout_count(len(rows), share)})"
        by_class = f"ave(runif(nrow(data)), data${self.code.response}, FUN = function(u) rank(u)"
        return f"{by_class} / length(u)) <= {share:.6g}"

    def _bootstrap(self, samples: int) -> str:
        draw = "sample(nrow(data), replace = TRUE)"
        if self.code.sample.rows.groups is not None:
            draw = "unlist(sample(split(1:nrow(data), group), replace = TRUE))"
        body = braced(
            f"drawn <- {draw}", "list(train = drawn, test = setdiff(1:nrow(data), drawn))"
        )
        splits = f"splits <- replicate({samples}, simplify = FALSE, {body})"
        return lines_of(comment(RANDOM), self._groups(), splits)

    def _groups(self) -> str:
        """Code for `group`, numbered from 1."""
        code, sample = self.code, self.code.sample
        if sample.rows.groups is None:
            return ""
        if not (code.table and code.table.table.source.group_copies):
            return f"group <- as.integer(factor(data${code.names[sample.group]}))"
        if sample.group:
            raise no_equivalent(_("groups that are joined by their copies"))
        columns = vector([code.response, *(code.names[each.name] for each in sample.predictors)])
        return f"group <- as.integer(factor(do.call(paste, data[{columns}])))  # copies"

    def _time(self) -> str:
        """Code for `time`, and with groups for the `start` of each row's group."""
        sample = self.code.sample
        time = f"data${self.code.names[sample.time]}" if sample.time else "1:nrow(data)"
        if table := self.code.table if sample.time else None:
            is_factor = any(p.name == sample.time and p.levels for p in sample.predictors)
            if is_factor and table.table.source.time_column.is_date:
                time = f"as.numeric(as.Date({time}))"
            elif is_factor or table.operand(sample.time).levels:
                time = f"as.numeric(as.character({time}))"
        start = "start <- ave(time, group, FUN = min)  # only groups that start later are tested"
        return lines_of(f"time <- {time}", self._groups(), start * bool(self._groups()))

    def _in_time(self, train: Ints, test: Ints) -> str:
        """Cuts lie between two times, where rounding cannot move a row across them."""
        rows = self.code.sample.rows
        times = np.arange(1.0, len(rows) + 1) if rows.times is None else rows.times
        starts, name = start_times(times, rows.groups), "time" if rows.groups is None else "start"

        def above(value: float) -> str:
            later = times[times > value]
            is_exact = float(value).is_integer() or not len(later)
            return literal(value if is_exact else (value + later.min()) / 2)

        cut, end = above(times[train].max()), starts[test].max()
        until = f" & {name} <= {above(end)}" * bool(end < starts.max())
        return f"list(train = which(time <= {cut}), test = which({name} > {cut}{until}))"


def _by_fold(fold: str) -> str:
    split = f"list(train = which({fold} != k), test = which({fold} == k))"
    return f"lapply(sort(unique({fold})), function(k) {split})"


def _listed(splits: list[Split], are_folds: bool) -> str:
    if are_folds:
        folds = np.argmax([split.is_test for split in splits], axis=0) + 1
        about = comment("The fold that Learnscope drew for each row.")
        return lines_of(about, f"fold <- {vector(folds)}", f"splits <- {_by_fold('fold')}")
    tests = ",\n".join(vector(split.test + 1) for split in splits)
    return lines_of(
        comment("The rows that Learnscope held out at random."),
        f"held_out <- list({braced(tests)[1:-1]})",
        "splits <- lapply(held_out, function(rows) list(train = -rows, test = rows))",
    )
