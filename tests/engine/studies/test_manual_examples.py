"""The examples of `docs/architecture.md` work as they stand."""

import re

import pytest
import statsmodels.api as sm

from learnscope.engine.data.catalogue import built_in
from learnscope.engine.data.rows import Rows
from learnscope.engine.runtime.progress import final_result, run_to_end
from tests.engine.models.test_contracts import contracts
from tests.support import ROOT


@pytest.fixture(scope="module")
def examples():
    page, names = (ROOT / "docs" / "architecture.md").read_text("utf-8"), {"__name__": __name__}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)
    return names


def test_the_model_fits_its_basis(examples):
    x, y = (built_in("auto_mpg").table.by_name[name].values for name in ("weight", "mpg"))
    fitted = examples["Hinges"](knots=1).fit(Rows(x[:, None], y)).predict(x[:, None], [1])
    basis = sm.add_constant(examples["hinges"]([2803.5], x))
    assert fitted.values[0] == pytest.approx(sm.OLS(y, basis).fit().fittedvalues)


def test_the_model_keeps_every_contract(examples, monkeypatch):
    # Pickle finds a class or a function by its module and its name.
    for name in ("Hinges", "hinge_term", "hinges"):
        monkeypatch.setitem(globals(), name, examples[name])
    for contract in contracts(examples["Hinges"]):
        contract(examples["Hinges"]())


def test_the_tab_tosses_a_fair_coin(examples):
    result = run_to_end(final_result(examples["Coins"](tosses=10_000).run(built_in("mixture"))))
    assert result.json()["values"]["share"] == pytest.approx(0.5, abs=0.02)
