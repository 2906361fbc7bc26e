import re
from functools import cache, partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnscope.engine.core.errors import InputError
from learnscope.engine.project.presets import presets
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Column, Result, Table, Value
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.teaching.explanation import explanation, sections
from learnscope.engine.teaching.facts import Claim, Facts, UnknownFact
from learnscope.engine.teaching.prose import DisplayMath, Paragraph
from tests.support import project, result_of, shortened, table

WIDEST_FORMULA = 300
BLANK = re.compile(r"\[\[(.*?)\]\]")
# Enough work for every section to have something to say.
MOST = {"repeats": 12, "model.members": 8, "sets": 10, "samples": 8, "experiments": 3}
FEW = {"model__members": 3}
COUNTS = "x,n\n1,0\n2,9\n3,1\n4,20\n5,2\n6,40\n"
SCORED = "actual,score\nyes,0.9\nno,0.4\nyes,0.3\nno,0.1\n"
ONE_CLASS = "actual,score\nyes,0.9\nyes,0.4\n"
FOUR_CLASSES = "x,y\n" + "".join(f"{x},{'abcd'[x // 3]}\n" for x in range(12))


def from_presets(study):
    return [shortened(project(study, name), MOST) for name in presets(study)]


def bias_variance_cases():
    yield project("bias-variance", view="sample", noise=0, repeats=2)
    for k in (1, 60):
        yield project("bias-variance", "neighbours", model__k=k, repeats=12)
    yield project("bias-variance", model="linear", view="tradeoff", repeats=2)
    yield project("bias-variance", view="tradeoff", function="step", n=15, repeats=12)
    yield project("bias-variance", model="bagging", view="tradeoff", repeats=1)
    for model in ("linear", "ridge", "knn", "tree", "svm", "forest", "gradient-boosting", "vote"):
        yield project("bias-variance", model=model, view="fits", repeats=1, n=20)
    for model in ("spline", "loess", "pcr"):
        yield project("bias-variance", model=model, view="fits", repeats=1, n=20)
    for df in (2, 30):
        yield project("bias-variance", "spline-moderate", model__df=df, repeats=12)


def knn_cases():
    yield project("knn", data="blank")
    yield project("knn", data="blank", data__added="1,1,0;2,2,1", model__k=1)
    yield project("knn", data="moons", data__size=15, model__k=29, view="stability", sets=10)
    yield project("knn", data="moons", data__size=15, model__k=1, view="stability", sets=10)
    yield project("knn", data="noise", data__size=10, model__k=3, test_points="uniform", seed=2)
    yield project("knn", source=table(FOUR_CLASSES), model__weights="distance")
    yield project(
        "knn", None, table(FOUR_CLASSES), model__weights="distance-squared", view="working"
    )
    yield project("knn", "penguins", view="predictions")
    yield project("knn", source=table(FOUR_CLASSES), model="logistic", formula="y ~ I(x^2)")
    for model in ("logistic", "lda", "qda", "naive-bayes", "tree", "svm", "vote"):
        yield project("knn", source=table(FOUR_CLASSES), model=model)
    yield project("knn", source=table(FOUR_CLASSES), model="forest", view="compare", **FEW)
    for model in ("lda", "naive-bayes"):
        yield project("knn", source=table("x,y\np,a\np,a\nq,a\nq,b\nq,b\np,b\n"), model=model)


def regression_cases():
    for model in ("ridge", "knn", "svm", "vote"):
        yield project("regression", model=model)
    for model in ("bagging", "gradient-boosting"):
        yield project("regression", model=model, **FEW)
    for model in ("tree", "lda", "svm"):
        yield project("regression", data="iris", model=model, holdout=0.3)
    yield project("regression", data="iris", model="knn", model__weights="distance")
    yield project("regression", model="knn", model__weights="distance-squared")
    yield project("regression", data="buys_computer", model="naive-bayes", view="working")
    yield project("regression", source=table(COUNTS), model="poisson")
    yield project("regression", source=table("x,y\n1,5\n2,5\n3,5\n"), model="linear")
    yield project("regression", "loglinear", model__order=2)
    yield project("regression", "loglinear", view="compare")
    yield project("regression", "parabola", view="compare")
    yield project("regression", "penguins", view="effects")
    yield project("regression", "penguins", view="effects", effects="dependence")
    yield project("regression", "penguins", view="importance")
    yield project("regression", "logistic", view="diagnostics")
    yield project("regression", "tree", view="diagnostics")
    yield project("regression", holdout=0.3, view="rows")
    for model in ("naive-bayes", "lda"):
        yield project("regression", data="penguins", features="island,body_mass_g", model=model)
    yield project("regression", data="penguins", features="body_mass_g", model="qda")
    yield project("regression", "penguins", features="species", model="polynomial")
    yield from formula_cases()


def formula_cases():
    cars = partial(project, "regression", data="auto_mpg", features="horsepower,origin")
    for terms in ("0 + horsepower + origin", "cut(horsepower, 3) + origin"):
        yield cars(formula=f"mpg ~ {terms}")
    for view in ("effects", "compare", "diagnostics"):
        yield cars(formula="mpg ~ horsepower * origin", view=view)
    yield cars(against="~ horsepower", view="compare")
    for view in ("fit", "effects", "compare"):
        yield project(
            "regression",
            data="auto_mpg",
            formula="origin ~ mpg + year",
            model="logistic",
            view=view,
        )
    for model in ("loess", "pls"):
        yield cars(model=model)
    yield cars(features="horsepower,weight", model="spline")
    for search in ("forward", "backward"):
        yield cars(model="subset", model__search=search)
    yield cars(model="subset", model__size=1, view="bootstrap", samples=8)
    yield project("regression", view="bootstrap", samples=50)


def metrics_cases():
    yield project("metrics", source=table(SCORED))
    yield project("metrics", source=table(SCORED), view="roc")
    yield project("metrics", source=table(ONE_CLASS))
    yield project("metrics", matrix="0,0;0,0")
    yield project("metrics", "imbalance", view="more")
    yield project("metrics", "outlier", moved="5,400", view="formulas")
    for upstream_study in ("knn", "regression", "resampling"):
        yield Project("metrics").changed({"source": upstream_study})
    for view in ("errors", "formulas", "scores", "calibration"):
        yield Project("metrics").changed({"source": "knn", "view": view})
    for view in ("matrix", "scores"):
        yield Project("metrics").changed({"source": "knn", "data": "iris", "view": view})
    yield project("regression", "loglinear").on("metrics").changed({"source": "regression"})
    yield Project("metrics").changed({"source": "regression", "data": "diabetes"})


def resampling_cases():
    small = {"data__size": 15, "folds": 3, "repeats": 2, "samples": 8}
    for method in ("holdout", "subsampling", "stratified", "repeated", "loo", "oob", ".632"):
        yield project("resampling", method=method, **small)
    yield project("resampling", method="han-kamber", measure="accuracy", **small)
    yield project("resampling", method="forward", **small)
    yield project("resampling", data="penguins", data__group="island")
    yield project("resampling", method="loo", measure="auc", **small)
    yield project("resampling", method="holdout", view="compare", rivals="tree", **small)
    yield project("resampling", data="iris", view="compare", rivals="knn")
    for seed in range(1, 5):
        yield project("resampling", view="nested", seed=seed, **small)
    yield project("resampling", model="forest", view="choose", **FEW, **small)
    yield project("resampling", "lab6-lasso", model="pcr", folds=3)
    yield project("resampling", "lab5-portfolio", samples=50)


def ensembles_cases():
    yield project("ensembles", data="curve", model="forest", **FEW)
    yield project("ensembles", data="curve", model="vote")
    yield project("ensembles", data="iris", model="vote", model__voting="soft")
    yield project("ensembles", data="iris", model="gradient-boosting", holdout=0, **FEW)
    yield project("ensembles", "adaboost", model__members=1)


def data_cases():
    yield project("data", data__missing="impute")
    yield project("data", data__missing="drop")
    yield project(
        "data", view="plots", x="year", y="bill_length_mm", data__categorical="year,bill_length_mm"
    )


CASES = {
    "bias-variance": bias_variance_cases,
    "knn": knn_cases,
    "regression": regression_cases,
    "metrics": metrics_cases,
    "resampling": resampling_cases,
    "ensembles": ensembles_cases,
    "data": data_cases,
}


def facts_of(chosen):
    return Facts(chosen, result_of(chosen))


@cache
def gallery(study):
    """The facts of every preset, of the first one in every view, and of the further cases."""
    starts = from_presets(study)
    return [
        facts_of(each) for each in (*starts[0].views(), *starts[1:], *CASES.get(study, tuple)())
    ]


def told(chosen):
    return " ".join(block.text for block in explanation(facts_of(chosen)))


def is_heading(block):
    return isinstance(block, Paragraph) and block.role == "heading"


@pytest.fixture
def in_korean(monkeypatch):
    monkeypatch.setattr("learnscope.engine.teaching.prose.language", lambda: "ko")


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize("study", [name for name in STUDIES if name in CASES or sections(name)])
class TestEachStudy:
    def test_every_view_is_explained(self, study):
        views = {facts.project.study.view for facts in gallery(study)}
        assert views == set(Project(study).study.kinds()["view"].options)
        for facts in gallery(study):
            blocks = explanation(facts)
            assert is_heading(blocks[0]), facts.project.flat()
            assert not is_heading(blocks[-1])
            assert sum(map(is_heading, blocks)) <= 4, facts.project.flat()

    def test_every_main_plot_has_a_section_for_its_view(self, study):
        for facts in gallery(study):
            first = next(each for each in sections(study) if each.blocks(facts))
            assert first.plots or any("set.view" in claim.text for claim in first.conditions)

    def test_sections_name_only_plots_that_exist(self, study):
        drawn = {plot.key for facts in gallery(study) for plot in facts.result.plots}
        assert {key for each in sections(study) for key in each.plots} <= drawn

    def test_every_section_shows(self, study):
        hidden = [
            str(each.text)
            for each in sections(study)
            if not any(each.blocks(facts) for facts in gallery(study))
        ]
        assert hidden == []

    def test_no_undefined_number_is_quoted(self, study):
        for facts in gallery(study):
            for each in filter(lambda each: each.blocks(facts), sections(study)):
                for name in BLANK.findall(str(each.text)):
                    assert facts[name].value not in (None, ""), (name, facts.project.flat())

    def test_formulas_fit_and_hold_only_numbers(self, study):
        blocks = [block for facts in gallery(study) for block in explanation(facts)]
        for formula in (block for block in blocks if isinstance(block, DisplayMath)):
            assert formula.width <= WIDEST_FORMULA, formula.text
            assert "?" not in formula.text

    def test_both_languages_have_the_same_blanks_and_formulas(self, study):
        for each in sections(study):
            english, korean = (each.text.by_language[language] for language in ("en", "ko"))
            assert sorted(BLANK.findall(english)) == sorted(BLANK.findall(korean))
            assert english.split("$$")[1::2] == korean.split("$$")[1::2]
            assert english.count("$$") % 2 == english.count("**") % 2 == 0
            assert english.count("**") == korean.count("**")
            assert set(each.title.by_language) == ({"en", "ko"} if str(each.title) else {"en"})

    def test_it_speaks_korean(self, study, in_korean):
        for facts in gallery(study):
            for block in explanation(facts):
                assert isinstance(block, DisplayMath) or re.search("[가-힣]|^AdaBoost$", block.text)


def test_the_decomposition_has_the_lectures_numbers():
    text = told(project("bias-variance", "lecture", view="predictions"))
    assert r"= \mathrm{Bias}^2 + \mathrm{Var} + \sigma^2" in text
    bias, variance, noise, total = map(float, re.findall(r"{([\d.]+)}", text))
    assert noise == 25
    assert bias + variance + noise == pytest.approx(total, abs=0.01)


@pytest.mark.parametrize(("degree", "side"), [(1, "underfitting"), (9, "overfitting"), (3, "")])
def test_a_cubic_is_overfitted_only_above_degree_three(degree, side):
    text = told(project("bias-variance", model__degree=degree, repeats=100))
    assert r"Y = f(X) + \varepsilon" in text
    assert "".join(re.findall(r"on the (\w+) side", text)) == side


def test_the_vote_is_that_of_the_nearest_rows():
    rows = table("x,y\n1,a\n2,b\n4,b\n9,a\n")
    text = told(project("knn", source=rows, model__k=3, query="0"))
    assert r"\widehat{\Pr}(Y = j \mid x) = \frac{1}{K}" in text
    assert r"\frac{{1}}{{3}} = {0.3333}, \quad \frac{{2}}{{3}} = {0.6667}" in text
    assert "Bayes" not in text
    assert "On new points" not in text

    # 1/1 against 1/2 + 1/4.
    text = told(project("knn", source=rows, model__k=3, query="0", model__weights="distance"))
    assert "“a” gets 0.5714 and “b” gets 0.4286" in text
    assert r"\frac{1}{K}" not in text


def test_the_bayes_error_of_pure_noise_is_a_half():
    text = told(project("knn", data="noise", data__size=10, model__k=1))
    assert r"\mathrm{argmax}} \, \Pr(Y = j \mid x)" in text
    assert r"\Pr(Y = j \mid X)] = {0.5}" in text
    assert r"I(y_i \neq \hat{y}_i) = {0}" in text


def test_least_squares_is_worked_out():
    # The line is 1 + x/2, which leaves 1.5 of the 2 squares around the mean.
    text = told(project("regression", source=table("x,y\n1,1\n2,3\n3,2\n")))
    assert r"(y_i - \hat{y}_i)^2 On the training rows (n = 3) it is 1.5" in text
    assert r"(y_i - \bar{y})^2} = {0.25}" in text


@pytest.mark.parametrize(
    ("formula", "model", "reading"),
    [
        ("mpg ~ {}", "linear", "Each slope is the change"),
        ("I(mpg > 25) ~ {}", "logistic", "multiplies the odds"),
        ("cylinders ~ {}", "poisson", "multiplies μ"),
    ],
)
def test_a_coefficient_is_read_as_a_slope_only_where_it_is_one(formula, model, reading):
    def text(terms):
        return told(
            project("regression", data="auto_mpg", formula=formula.format(terms), model=model)
        )

    assert reading in text("weight + year")
    for terms in ("weight * year", "ns(weight, 2)", "0 + origin + weight"):
        assert reading not in text(terms)


def test_r2_without_an_intercept_is_worked_out_from_zero():
    # The slope is 13/14, which explains 169/14 of the 14 squares around 0.
    text = told(project("regression", source=table("x,y\n1,1\n2,3\n3,2\n"), formula="y ~ x - 1"))
    assert r"{\sum_i y_i^2} = {0.8622}" in text
    assert r"\bar{y}" not in text


def test_many_classes_are_multinomial_unless_one_is_positive():
    cars = partial(project, "regression", data="auto_mpg", formula="origin ~ mpg", model="logistic")
    assert "Multinomial" in told(cars())
    assert "multiplies the odds" not in told(cars())
    assert "multiplies the odds" in told(cars(positive="3"))


@pytest.mark.parametrize("study", ["regression", "knn"])
def test_coefficients_are_written_as_beta(study):
    for each in sections(study):
        assert not re.search(r"\bw_[0j]|exp\(w\)", str(each.text))


def test_precision_and_recall_are_worked_out_where_defined():
    text = told(project("metrics", matrix="3,1;2,4"))
    assert r"\mathrm{TP} + \mathrm{FN}} = {0.75}" in text
    assert r"\mathrm{TP} + \mathrm{FP}} = {0.6}" in text
    assert r"\mathrm{FP}} =" not in told(project("metrics", "imbalance"))


def test_the_auc_counts_ordered_pairs():
    assert "Here it is 0.75" in told(project("metrics", source=table(SCORED)))


def test_the_bootstraps_numbers_obey_the_formulas_beside_them():
    text = told(project("resampling", "bootstrap", samples=20))
    quoted = r"e = (\S+) and E = (\S+), that is (\S+)\. .*γ = (\S+), that is (\S+)\."
    training, left_out, plain, chance, plus = map(float, re.search(quoted, text).groups())
    assert plain == pytest.approx(0.368 * training + 0.632 * left_out, abs=2e-4)
    rate = (left_out - training) / (chance - training)
    weight = 0.632 / (1 - 0.368 * rate)
    assert plus == pytest.approx((1 - weight) * training + weight * left_out, abs=2e-4)


def test_adaboosts_first_weight_follows_from_its_error():
    # The best stump misses one row in five, and ln 4 = 1.386.
    rows = table("x,y\n1,a\n2,a\n3,b\n4,b\n5,a\n")
    text = told(project("ensembles", source=rows, model="adaboost", **FEW))
    assert "ε = 0.2, and so α = 1.386" in text


@pytest.mark.usefixtures("rough_grids")
@pytest.mark.parametrize(
    ("study", "formula"),
    [
        ("bias-variance", r"\mathrm{MSE} = \frac{1}{n}"),
        ("regression", r"\ln \frac{p}{1 - p} = \beta_0"),
        ("regression", r"\ln \mu = \beta_0 + \sum_j"),
        ("regression", r"\ln \frac{\mu}{t} = \beta_0"),
        ("regression", r"\mathrm{RSS} + \lambda \, \sum_j \beta_j^2"),
        ("regression", r"\frac{\mathrm{RSS}}{2n} + \lambda \, \sum_j |\beta_j|"),
        ("resampling", r"\frac{1}{J} \sum_{j=1}^{J} s_j"),
        ("ensembles", r"\frac{1}{B} \sum_{b=1}^{B} h_b(x)"),
        ("ensembles", r"w_i \leftarrow w_i \exp("),
        ("ensembles", r"F_m(x) = F_{m-1}(x) + {0.3} \, h_m(x)"),
    ],
)
def test_the_courses_formulas_appear(study, formula):
    assert any(formula in block.text for facts in gallery(study) for block in explanation(facts))


@pytest.mark.parametrize("name", ["**a**", "$$", "$$x$$", "[[rows]]", r"\frac{1}"])
def test_a_name_like_markup_stays_text(name):
    def blocks(response):
        return explanation(
            facts_of(project("data", source=table(f"x,{response}\n1,2\n3,5\n4,4\n")))
        )

    def shape(found):
        return [[span.is_bold for span in getattr(block, "spans", ())] for block in found]

    assert f"“{name}”" in blocks(name)[1].text
    assert shape(blocks(name)) == shape(blocks("y"))


def made_up(before=None, **values):
    listed = [Value(key, key, value) for key, value in values.items()]
    rates = Table("rates", "", [Column("rate", "", [0.123456, float("nan")], 7)])
    return Facts(Project("knn"), Result(listed, [], [rates]), before)


def test_facts_come_from_values_settings_tables_and_the_result_before():
    facts = made_up(made_up(error=2), error=0.25)
    assert facts["error"] == (0.25, "0.25")
    assert facts["before.error"] == (2, "2")
    assert facts["set.model.k"] == (15, "15")
    assert facts["set.model.weights"] == ("uniform", "Equal")
    assert facts["rates.rate.1"] == (0.123456, "0.1235")
    assert facts["rates.rate.2"] == (None, "undefined")


@pytest.mark.parametrize(
    "name",
    ["eror", "set.k", "before.error", "rates.rate", "rates.rate.0", "rates.rate.3", "rates.x.1"],
)
def test_an_unknown_fact_is_named(name):
    with pytest.raises(UnknownFact, match=re.escape(name)):
        made_up(error=1)[name]


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("error > 0.2", True),
        ("error>2*before.error", True),
        ("error > 3 * before.error", False),
        ("-1e-3 < error", True),
        ("set.model = 'tree|knn'", True),
        ("set.model != 'tree|knn'", False),
        ("set.model = 'kn'", False),
        ("set.model.standardize = 'false'", True),
        ("error <= error", True),
        ("name <= name", False),
        ("unknown = unknown", False),
        ("unknown != 1", False),
    ],
)
def test_claims(claim, holds):
    facts = made_up(made_up(error=0.1), error=0.25, name="a", unknown=float("nan"))
    assert Claim(claim).holds(facts) is holds


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_claims_order_numbers_as_python_does(a, b):
    relations = {"<": a < b, "<=": a <= b, "=": a == b, "!=": a != b, ">=": a >= b, ">": a > b}
    for sign, holds in relations.items():
        assert Claim(f"a {sign} b").holds(made_up(a=a, b=b)) is holds


@pytest.mark.parametrize("text", ["", "error", "a < b < c", "a + 1 > b", "a == b", "f(a) > 0"])
def test_anything_but_one_comparison_is_refused(text):
    with pytest.raises(InputError, match="is not a comparison"):
        Claim(text)
