import json
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import format_number
from learnscope.engine.data.edits import delete_column
from learnscope.engine.export.edits import page_for, with_page
from learnscope.engine.export.report import ReportOptions
from learnscope.engine.export.report_contents import contents
from learnscope.engine.export.report_items import (
    passages_of,
    plot_item,
    summary_item,
    table_item,
    values_item,
    with_item,
)
from learnscope.engine.project.outline import MOST_ITEMS, Outline, ReportItem
from learnscope.engine.project.page import Page
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving.packing import project_bytes, tables_in
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.runtime.progress import run_to_end
from tests.support import ROOT, result_of, table

X = np.arange(1.0, 13)
Y = np.array([2.1, 3.9, 6.4, 7.7, 10.6, 11.5, 14.9, 15.2, 18.8, 19.1, 23.0, 23.6])
ROWS = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))


def line(**changes):
    return Project("regression").opened(table(ROWS)).changed(changes)


def written(project, **options):
    return run_to_end(contents(project, ReportOptions(**options)))


def holding(project, *items):
    return replace(project, outline=Outline(items=items))


def reopened(project, folder):
    (path := folder / "p.learnscope").write_bytes(project_bytes(project))
    return run_to_end(open_project(path))


def main_plot(project):
    return result_of(project).plots[0]


@pytest.mark.parametrize(("formula", "degree"), [("y ~ x", 1), ("y ~ x + I(x^2)", 2)])
def test_a_model_without_test_rows_leads_with_its_cross_validated_error(formula, degree):
    project = line(**{"model.formula": formula}).changed({"resampling.method": "loo"})
    data, estimate, tab = written(project)
    fits = [np.polyfit(np.delete(X, k), np.delete(Y, k), degree) for k in range(len(X))]
    errors = [np.polyval(fit, x) - y for fit, x, y in zip(fits, X, Y, strict=True)]
    assert dict(data.values).items() >= {"Rows": "12", "Response": "y"}.items()
    assert estimate.title == "Honest estimate"
    assert estimate.values[1][1] == format_number(np.mean(np.square(errors)))
    assert "Leave one out" in estimate.passages[0].text
    assert tab.title == "Regress and classify"


def test_a_model_with_test_rows_leads_with_its_test_error():
    project = line(holdout=0.25)
    error = result_of(project).json()["values"]["test_error"]
    assert written(project)[1].values[1:] == [("Test MSE", format_number(error))]


def test_a_score_on_the_rows_that_tuned_the_model_is_not_called_honest(tmp_path):
    project = line(model="ridge")._as_tuned()
    picked = reopened(holding(project, summary_item(project)), tmp_path)
    for estimate in written(project)[1], written(picked)[1]:
        assert estimate.title == "Estimate"
        assert "flattered" in estimate.notes[0]


def test_a_long_listing_is_a_sample_unless_it_is_picked():
    project = Project("resampling")
    rows = result_of(project).table("predictions")
    sampled = next(sheet for sheet in written(project)[-1].sheets if sheet.title == rows.title)
    [whole] = written(holding(project, table_item(project, rows)))[0].sheets
    assert (len(sampled.rows), len(whole.rows), whole.remark) == (5, 200, "")
    assert "200 rows" in sampled.remark


def test_items_keep_their_order_and_their_numbers_whatever_follows(tmp_path):
    project = line()
    coefficients = table_item(project, result_of(project).table("coefficients"))
    items = ReportItem("text", "See below."), coefficients, plot_item(project, main_plot(project))
    later = holding(project, *items).changed({"model": "knn"}).closed("table.csv").on("knn")
    assert tables_in(later) == ["an earlier table.csv in the report"]
    for each in later, reopened(later, tmp_path):
        text, sheet, figure, settings = written(each)
        assert text.passages[0].text == "See below."
        assert float(sheet.sheets[0].rows[1][1]) == pytest.approx(np.polyfit(X, Y, 1)[0], abs=1e-3)
        assert figure.plots[0].title == main_plot(project).title
        assert figure.caption.startswith("Figure 1 · Regress and classify · table.csv")
        assert settings.settings_title.startswith("Table 1, Figure 1")
    assert written(later, tabs=("knn",))[-1].title == "KNN"


def test_an_item_keeps_its_pin(tmp_path):
    project = line().pinning(line()).changed({"model": "knn"})
    keys = [each.key for each in result_of(project).tables]
    [item] = reopened(holding(project, values_item(project)), tmp_path).outline.items
    assert item.state.pin is not None
    assert [each.key for each in result_of(item.state).tables] == keys


def test_each_figure_keeps_the_edits_that_were_made_for_it(tmp_path):
    def titled(project, title):
        plot, page = main_plot(project), Page(title=title)
        outline = project.outline.with_page(project, plot.key, page)
        return replace(with_page(project, plot, page), outline=outline)

    first = titled(line(), "Before")
    second = titled(first.changed({"holdout": 0.25}), "Draft")
    items = [plot_item(each, main_plot(each)) for each in (first, second)]
    project = titled(holding(second, *items), "After")
    for each in project, reopened(project, tmp_path):
        assert [plot.title for part in written(each) for plot in part.plots] == ["Before", "After"]
    assert written(project, tabs=("regression",))[-1].plots[0].title == "After"


def test_a_zoom_goes_with_the_figure():
    plot = main_plot(project := line())
    item = plot_item(project, plot, replace(plot, x=replace(plot.x, low=2, high=5)))
    [shown] = written(holding(project, item))[0].plots
    assert (shown.x.low, shown.x.high, shown.y) == (2, 5, plot.y)


def test_an_item_that_cannot_be_shown_says_so_in_its_place():
    gone, numbers, _settings = written(
        holding(line(), ReportItem("plot", "", "nothing", line().bare()), values_item(line()))
    )
    assert gone.omissions == ["Left out: Figure 1. The result has nothing called “nothing”."]
    assert ("Rows used", "12") in numbers.values


def test_only_the_first_item_brings_a_summary():
    outline = Outline()
    for _twice in range(2):
        outline = with_item(outline, values_item(line()), line())
    assert [item.kind for item in outline.items] == ["summary", "values", "values"]


def test_text_has_paragraphs_and_headings():
    found = [(each.text, each.role) for each in passages_of("# One\na\nb\n\n#1 fan")]
    assert found == [("One", "heading"), ("a\nb", "body"), ("#1 fan", "body")]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([{"kind": "film", "text": ""}], r"report\.items 1\.kind"),
        ([{"kind": "plot", "text": "", "key": "fit"}], r"report\.items 1\.state"),
        ([{"kind": "text", "text": "a"}] * (MOST_ITEMS + 1), "200 items"),
    ],
)
def test_a_damaged_report_is_refused_with_its_place(items, message, tmp_path):
    (path := tmp_path / "p.learnscope").write_bytes(project_bytes(Project()))
    with ZipFile(path) as archive:
        index = json.loads(archive.read("project.json"))
    with ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(index | {"report": {"items": items}}))
    with pytest.raises(InputError, match=message):
        run_to_end(open_project(path))


def test_a_deleted_column_never_lives_on_in_a_report():
    project = Project("regression").opened(table("name,x,y\nAda,1,2\nBo,2,5\nCy,3,4\nDi,4,9\n"))
    deletion = delete_column(project.data, "name")
    reported = holding(project, ReportItem("values", "", state=project.bare()))
    with pytest.raises(InputError, match="The report holds this table"):
        reported.changed(deletion)
    assert holding(reported).changed(deletion).data.shape() == (4, 2)


def test_a_released_file_has_its_formulas_its_figure_edits_and_its_report():
    """The slope is that of R's `lm`, and the RSS that of `rpart`."""
    project = run_to_end(open_project(ROOT / "tests/engine/saved/version-2-report.learnscope"))
    result = result_of(project)
    assert result.json()["tables"]["coefficients"][1]["estimate"] == pytest.approx(0.714807328314)
    assert page_for(project, result.plots[0]).font_size == 11
    text, tree, *_others = project.outline.items
    assert (project.outline.title, text.text) == ("Hitters", "Two models of salary.")
    assert result_of(tree.state).json()["values"]["rss"] == pytest.approx(91.3299477016)
    parts = written(project)
    assert [plot.title for part in parts for plot in part.plots] == ["Salaries"]
