"""The scripts without a model: a table's description, and the bootstrap of a statistic."""

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.operands import operand_of
from learnscope.engine.export.code.plan import Describe, Statistic
from learnscope.engine.export.code.r.expressions import Code, Translator
from learnscope.engine.export.code.r.syntax import Draft, comment, literal, shown, text, vector
from learnscope.engine.export.code.r.tables import TableCode
from learnscope.engine.models.r_code import RANDOM, lines_of, no_equivalent


def describe(plan: Describe) -> Draft:
    table, variables = TableCode(plan.table, keeps_test_rows=True), plan.table.source.typed.by_name
    dates = (name for name, each in variables.items() if each.is_date)
    reading = lines_of(
        table.code([*variables]),
        "data$is_test <- NULL" * bool(plan.table.test_where),
        *map(table.typed, variables),
        *(f"{table.column(name)} <- .Date({table.column(name)})" for name in dates),
    )
    numbers = lines_of(
        "rows <- nrow(data)",
        "missing <- sum(is.na(data))",
        shown(rows="Rows", missing="Missing cells"),
        "print(summary(data))",
    )
    return Draft([reading, numbers, _plot(plan, table)])


def _plot(plan: Describe, table: TableCode) -> str:
    if plan.view in ("correlations", "pairs") and len(plan.columns) > 1:
        chosen = f"data.matrix(data[{vector(table.names[name] for name in plan.columns)}])"
        if plan.view == "pairs":
            return f"pairs({chosen}, pch = 20)"
        colours = 'col = hcl.colors(21, "Blue-Red"), zlim = c(-1, 1)'
        return lines_of(
            f'correlations <- cor({chosen}, use = "pairwise.complete.obs")',
            "print(round(correlations, 2))",
            f"heatmap(correlations, NA, NA, symm = TRUE, {colours}, margins = c(10, 10))",
        )
    x, variable = table.column(plan.x), plan.table.source.typed.by_name[plan.x]
    if plan.y and plan.y != plan.x and plan.view == "plots":
        return f"plot({table.column(plan.y)} ~ {x}, xlab = {text(plan.x)}, ylab = {text(plan.y)})"
    if variable.levels is not None:
        return f'barplot(table({x}), xlab = {text(plan.x)}, ylab = "Rows")'
    breaks = ", 20, freq = TRUE" * variable.is_date
    return f'hist({x}{breaks}, xlab = {text(plan.x)}, main = "")'


def statistic(plan: Statistic) -> Draft:
    source, table = plan.table.source, TableCode(plan.table)
    if source.group_copies:
        raise no_equivalent(_("a bootstrap that keeps copies together"))
    read = [*dict.fromkeys(plan.expression.columns.values())]
    columns = {
        node: Code(table.names[name], operand_of(source.typed.by_name[name]))
        for node, name in plan.expression.columns.items()
    }
    value = Translator(columns).code(plan.expression.tree).text
    lines = [table.code([*read, *filter(None, [source.group])]), *map(table.typed, read)]
    function, units = f"function(data, drawn) with(data[drawn, , drop = FALSE], {value})", "data"
    if source.group:
        lines.append(f"groups <- split(1:nrow(data), {table.column(source.group)}, drop = TRUE)")
        function = f"function(groups, drawn) with(data[unlist(groups[drawn]), ], {value})"
        units = "groups"
    tail = (1 - plan.level) / 2
    drawing = lines_of(
        f"statistic <- {function}",
        comment(RANDOM),
        f"result <- boot({units}, statistic, R = {plan.samples})",
        "values <- result$t[is.finite(result$t)]",
    )
    numbers = lines_of(
        "estimate <- result$t0",
        "standard_error <- sd(values)",
        f"interval <- quantile(values, c({tail:.6g}, {1 - tail:.6g}), type = 6)",
        shown(
            estimate="Estimate",
            standard_error="Standard error",
            interval=f"{literal(round(100 * plan.level, 6))} % percentile interval",
        ),
    )
    plot = 'hist(values, xlab = "Statistic", main = "")\nabline(v = interval, lty = 2)'
    return Draft([lines_of(*lines), drawing, numbers, plot], ("boot",), plan.seed)
