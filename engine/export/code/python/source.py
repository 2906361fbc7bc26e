"""The text of a Python script: its literals, its layout, and the imports that its names need."""

import ast
import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from learnscope.engine.export.code.python.helpers import HELPERS
from learnscope.engine.models.code import Line, NoEquivalentError

_WIDTH = 88
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_MODULES = {
    "plt": "import matplotlib.pyplot as plt",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "patsy": "import patsy",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
}
_NAMES = {
    "io": "StringIO",
    "itertools": "combinations",
    "scipy.interpolate": "BSpline make_smoothing_spline",
    "scipy.optimize": "brentq",
    "scipy.special": "expit softmax",
    "scipy.stats": "norm",
    "sklearn": "metrics",
    "sklearn.base": "BaseEstimator ClassifierMixin RegressorMixin TransformerMixin clone",
    "sklearn.inspection": "permutation_importance",
    "sklearn.model_selection": "FixedThresholdClassifier GridSearchCV GroupKFold "
    "GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut RepeatedKFold RepeatedStratifiedKFold "
    "ShuffleSplit StratifiedGroupKFold StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit "
    "cross_val_predict cross_val_score learning_curve train_test_split",
    "sklearn.pipeline": "Pipeline",
    "sklearn.preprocessing": "FunctionTransformer",
    "sklearn.tree": "plot_tree",
}


def no_equivalent(what: str) -> NoEquivalentError:
    return NoEquivalentError(what, "Python")


def number(value: float) -> str:
    if not math.isfinite(value):
        return "np.nan" if math.isnan(value) else "-np.inf" if value < 0 else "np.inf"
    return repr(float(value)).removesuffix(".0")


def long_text(text: str) -> str:
    """A literal with a line for each of the text's. Whatever could end it or hide is escaped."""
    shown = (c if c == "\n" or (c.isprintable() and c != "\\") else repr(c)[1:-1] for c in text)
    return '"""\\\n' + "".join(shown).replace('""', r"\"\"") + '"""'


class Source:
    """A script in the making. Users' text comes here only inside literals."""

    def __init__(self) -> None:
        self.needs: set[str] = set()
        """Dotted names to import, and names that are used only inside formulas."""
        self._lines: list[str] = []
        self._said: set[str] = set()

    def add(self, *lines: str) -> None:
        """Lines of code, each a whole statement or the head of a block."""
        for line in lines:
            self._lines += _wrapped(re.sub(_STRING, _double_quoted, line))

    def add_as_is(self, text: str) -> None:
        self._lines.append(text)

    def comment(self, *texts: str) -> None:
        """Each text is said once."""
        for text in texts:
            if text not in self._said:
                self._said.add(text)
                self._lines += [f"# {line}" for line in textwrap.wrap(text, _WIDTH - 2)]

    def section(self, title: str) -> None:
        self._lines += ["", f"# {title}"]

    def take(self, *lines: Line) -> None:
        """Import what these models' lines need, and say how they differ."""
        for line in lines:
            self.needs.update(line.needs)
            self.comment(*line.caveats)

    def report(self, name: str, label: str, code: str = "") -> None:
        """Work out a headline number, and print it."""
        self.add(*[f"{name} = {code}"] * bool(code), f'print(f"{label}: {{{name}:.6g}}")')

    def define(self, head: str, *body: str) -> None:
        self.add("", "", f"def {head}:", *(f"    {line}" for line in body), "", "")

    def show(self, x: str | None = None, y: str | None = None) -> None:
        """Label the plot's axes, and show it."""
        if x is not None:
            if "$" in x + (y or ""):
                self.add('plt.rcParams["text.parse_math"] = False')
            self.add(f"plt.xlabel({x!r})", f"plt.ylabel({y!r})")
        self.add("plt.show()")

    def text(self) -> str:
        body = "\n".join(self._lines).strip()
        used = _names_in(body) | self.needs
        for name in reversed(HELPERS):  # a helper needs only earlier ones
            used |= _names_in(HELPERS[name]) if name in used else set()
        helpers = [code.strip() for name, code in HELPERS.items() if name in used]
        parts = [_imports(used), *helpers, body]
        text = ("\n\n\n" if helpers else "\n\n").join(parts)
        return text + "\n"


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _imports(used: Iterable[str]) -> str:
    homes = {name: module for module, names in _NAMES.items() for name in names.split()}
    by_module = defaultdict[str, set[str]](set)
    for each in used:
        module, _dot, name = each.rpartition(".")
        if module := module or homes.get(name, ""):
            by_module[module].add(name)
    lines = {}
    for module, names in sorted(by_module.items()):
        line = f"from {module} import {', '.join(sorted(names))}"
        bracketed = f"from {module} import ({', '.join(sorted(names))})"
        lines[module] = line if len(line) <= _WIDTH else "\n".join(_wrapped(bracketed))
    standard = [lines.pop(module) for module in ("io", "itertools") if module in lines]
    others = [*(line for name, line in _MODULES.items() if name in used), *lines.values()]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)


def _double_quoted(match: re.Match[str]) -> str:
    inner = match[0][1:-1]
    return match[0] if '"' in inner else f'"{inner}"'


def _wrapped(line: str) -> list[str]:
    """A long line, broken inside its widest brackets."""
    if len(line) <= _WIDTH:
        return [line]
    masked = re.sub(_STRING, lambda match: "_" * len(match[0]), line)
    depth, cuts, groups = 0, list[int](), list[list[int]]()
    for place, character in enumerate(masked):
        depth += character in "([{"
        if depth == 1 and character in "([{,)]}":
            cuts.append(place)
        if character in ")]}" and not (depth := depth - 1):
            groups, cuts = [*groups, cuts], []
    if not groups:
        return [line]
    cuts = max(groups, key=lambda cuts: cuts[-1] - cuts[0])
    indent = line[: len(line) - len(line.lstrip())]
    inside, inner = line[cuts[0] + 1 : cuts[-1]], indent + "    "
    loops = [match.start() for match in re.finditer(" for ", masked[: cuts[-1]])]
    loops = [at for at in loops if at > cuts[0] and _depth(masked[:at]) == 1]
    if len(inner + inside) <= _WIDTH:
        middle = [inner + inside]
    else:
        ends = [cuts[0], *loops, cuts[-1]] if loops else cuts
        comma = "," * (not loops and len(cuts) > 2)
        items = [line[a + 1 : b].strip() + comma for a, b in pairwise(ends)]
        middle = _filled(items, inner) if len(items) > 6 else [inner + item for item in items]
    return [
        line[: cuts[0] + 1],
        *(p for m in middle for p in _wrapped(m)),
        indent + line[cuts[-1] :],
    ]


def _depth(masked: str) -> int:
    return sum((character in "([{") - (character in ")]}") for character in masked)


def _filled(items: list[str], indent: str) -> list[str]:
    lines = [indent + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + 1 + len(item) <= _WIDTH and "(" not in item:
            lines[-1] += f" {item}"
        else:
            lines.append(indent + item)
    return lines
