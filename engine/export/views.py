"""Running several views of a tab, where one that fails must not stop the others."""

from collections.abc import Sequence

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.progress import Task, final_result
from learnscope.engine.studies.registry import STUDIES


def run_views(views: Sequence[Project]) -> Task[tuple[list[tuple[Project, Result]], list[str]]]:
    """Each view that runs, with its result, and a sentence for each reason why others do not."""
    results, failures = [], dict[str, list[str]]()
    for view in {view.study.view: view for view in views}.values():
        try:
            results.append((view, (yield from final_result(view.run()))))
        except InputError as error:
            title = view.shown_settings().get("view", "")
            failures.setdefault(_reason(view, error), []).append(title)
    tab = _(STUDIES[views[0].study_id].title)
    omissions = [
        omission(f"{tab} ({', '.join(titles)})" if any(titles) else tab, reason)
        for reason, titles in failures.items()
    ]
    return results, omissions


def omission(what: str, reason: str) -> str:
    """The sentence that says what an export left out."""
    return _("Left out: {what}. {reason}").format(what=what, reason=reason)


def _reason(view: Project, error: InputError) -> str:
    """A message is worded to stand under its control, so it needs that control's label."""
    labels = {key: _(kind.label) for key, kind, _value in view.walk() if key != "view"}
    return f"{labels[error.field]}: {error.message}" if error.field in labels else error.message
