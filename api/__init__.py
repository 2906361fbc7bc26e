"""Learnscope: a laboratory for statistical learning.

`run` computes a study, `show` opens the window, and `estimator` gives a model to scikit-learn.
Bad input raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from learnscope.engine import __version__
from learnscope.engine.core.errors import InputError

__all__ = [
    "Classifier",
    "InputError",
    "Regressor",
    "StudyFigure",
    "StudyResult",
    "__version__",
    "estimator",
    "run",
    "show",
]

# Every start of the window imports this file, so the rest loads on first use.
if TYPE_CHECKING:
    from learnscope._estimators import Classifier, Regressor, estimator
    from learnscope._figures import StudyFigure
    from learnscope._results import StudyResult
    from learnscope._studies import run, show
else:
    _MODULES = {
        "Classifier": "_estimators",
        "Regressor": "_estimators",
        "estimator": "_estimators",
        "StudyFigure": "_figures",
        "StudyResult": "_results",
        "run": "_studies",
        "show": "_studies",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from learnscope._host import host_state_kept

        with host_state_kept():
            globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__():
        return __all__
