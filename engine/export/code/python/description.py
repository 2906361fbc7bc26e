"""The script of the Data tab."""

from learnscope.engine.export.code.plan import Describe
from learnscope.engine.export.code.python.data import prepare
from learnscope.engine.export.code.python.expressions import DATE
from learnscope.engine.export.code.python.source import Source


def write_description(out: Source, plan: Describe) -> None:
    frame, typed = prepare(out, plan.table), plan.table.source.typed
    categories = [each.name for each in typed.variables if each.levels is not None]
    if categories:
        out.add(f'data = data.astype(dict.fromkeys({categories!r}, "category"))')
    if any(code.type is DATE for code in frame.columns.values()):
        out.comment("Dates are days since 1970.")
    out.section("Summarise it")
    out.add('print(data.describe(include="all").T.to_string())')
    out.report("rows", "Rows", "len(data)")
    out.report("missing", "Missing cells", "data.isna().sum().sum()")
    out.section("Draw it")
    x, y = (f"data[{name!r}]" for name in (plan.x, plan.y))
    if plan.view == "pairs":
        out.add(f"pd.plotting.scatter_matrix(data[{[*plan.columns]!r}], figsize=(9, 9))")
        out.show()
    elif plan.view == "correlations":
        out.add(f"correlations = data[{[*plan.columns]!r}].corr()", "print(correlations.round(3))")
        out.add('plt.colorbar(plt.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1))')
        out.add("plt.xticks(range(len(correlations)), correlations.columns, rotation=90)")
        out.add("plt.yticks(range(len(correlations)), correlations.columns)", "plt.tight_layout()")
        out.show()
    elif plan.view == "table" or plan.x == plan.y:
        is_counted = plan.x in categories
        out.add(f"{x}.value_counts(sort=False).plot.bar()" if is_counted else f"{x}.plot.hist()")
        out.show(plan.x, "Rows")
    elif plan.x in categories and plan.y in categories:
        out.add(f"pd.crosstab({x}, {y}).plot.bar()")
        out.show(plan.x, "Rows")
    elif plan.x in categories or plan.y in categories:
        by, name = (plan.x, plan.y) if plan.x in categories else (plan.y, plan.x)
        out.add(f"data.boxplot({name!r}, by={by!r})")
        out.show(by, name)
    else:
        out.add(f"plt.scatter({x}, {y}, s=12)")
        out.show(plan.x, plan.y)
