"""Smoothers on the tabs: their values, bands and formulas, and the presets of the trade-off."""

import numpy as np
import pytest

from tests.engine.models.smoothers.cars import DISTANCE, SPEED
from tests.support import column, mark, project, result_of, run, table_of


@pytest.fixture(scope="module")
def cars():
    return table_of(speed=SPEED, log_speed=np.log(SPEED), dist=DISTANCE)


def test_local_regression_shows_r_s_numbers_and_a_band(cars):
    chosen = project("regression", None, cars, target="dist", features="speed", model="loess")
    chosen = chosen.changed({"query": "21"})
    result = result_of(chosen)
    values = result.json()["values"]
    assert values["prediction"] == pytest.approx(61.95972888)
    assert values["sigma"] == pytest.approx(15.28672946)
    assert values["prediction_low"] < values["confidence_low"] < values["prediction"]
    assert mark(result.plots[0], "confidence").label == "95 % confidence"
    assert not chosen.study.control_states(chosen.data)["level"].hidden


def test_a_formula_smooths_its_transformed_predictor(cars):
    typed = run("regression", None, cars, model="spline", formula="dist ~ log(speed)", query="10")
    settings = {"target": "dist", "features": "log_speed", "query": str(np.log(10))}
    ready = run("regression", None, cars, model="spline", **settings)
    for key in ("prediction", "confidence_low", "lambda"):
        assert typed["values"][key] == pytest.approx(ready["values"][key])


@pytest.mark.parametrize(("name", "best"), [("moderate", 7), ("linear", 3), ("wiggly", 12)])
def test_each_spline_preset_opens_at_the_foot_of_its_u(name, best):
    result = run("bias-variance", f"spline-{name}", view="tradeoff")
    assert result["values"]["best_complexity"] == best
    assert result["values"]["model"] == f"{best} df"
    assert (np.diff(column(result["tables"]["over_x"], "training_mse")) < 0).all()
