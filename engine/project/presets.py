"""Named starting points for each study, read from `resources/presets/`."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache

from learnscope import resources
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data import catalogue
from learnscope.engine.data.guards import is_table
from learnscope.engine.project.choices import Choices
from learnscope.engine.project.kept import model_lists
from learnscope.engine.project.project import Project
from learnscope.engine.project.sources import with_free_name
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.registry import STUDIES


@dataclass(frozen=True)
class Preset:
    """`data` lists sources in order of preference; the first that the project has is used.

    Presets of one `group` are listed together, under that heading.
    """

    title: str
    settings: Changes
    data: tuple[str, ...] = ()
    group: str = ""

    def applied(self, project: Project, changes: Changes | None = None) -> Project:
        """Start the current study afresh from this preset, with further changes on top."""
        kept, project = project.kept, replace(project, kept=())
        source_id = next((name for name in self.data if name in project.titles()), None)
        project = replace(
            project,
            studies={name: s for name, s in project.studies.items() if name != project.study_id},
            choices={name: c for name, c in project.choices.items() if name != project.study_id},
        )
        kept_copy = ""
        if source_id in catalogue.titles():
            project, kept_copy = _restored(project, source_id)
        elif source_id:
            project = project.changed({"data": source_id})
        project = project.changed(self.settings)
        if kept:
            project = replace(_with_usual_models_listed(project), kept=kept)
        # Its model is what a preset is picked for. The rest suits its own data, and not the user's.
        chosen = Choices(frozenset({"model", "model.base"} & {*self.settings}), kept_copy=kept_copy)
        project = replace(project, choices={**project.choices, project.study_id: chosen})
        return project.changed(changes or {})


def _with_usual_models_listed(project: Project) -> Project:
    """Kept models would fill an empty list of voters or rivals, and belie the preset's title."""
    states = project.control_states()
    empty = (key for key, _kind, entries in model_lists(project.study) if not entries)
    shown = {key: states[key] for key in empty if key in states and not states[key].hidden}
    return project.changed({key: state.automatic for key, state in shown.items()})


def _restored(project: Project, name: str) -> tuple[Project, str]:
    """On built-in data as it came, with the name of a copy that keeps any of the user's work."""
    earlier, kept_copy = project.sources.get(name), ""
    if is_table(earlier) and (
        earlier.table.is_edited or earlier.test or earlier.has_own_preparation
    ):
        copy = with_free_name(project.sources, earlier)
        project, kept_copy = replace(project, sources={**project.sources, copy.id: copy}), copy.id
    project = project.opened(catalogue.built_in(name), replacing=True)
    changed = {other: source for other, source in project.sources.items() if other != name}
    return replace(project, sources=changed), kept_copy


@cache
def presets(study_id: str) -> dict[str, Preset]:
    """A study without a file has just the one that it opens on."""
    path = resources.FOLDER / "presets" / f"{study_id}.toml"
    if not path.exists():
        return {"default": Preset(STUDIES[study_id].title, {})}
    return {
        name: Preset(
            entry["title"],
            entry.get("settings", {}),
            tuple(entry.get("data", ())),
            entry.get("group", ""),
        )
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def preset(study_id: str, name: str) -> Preset:
    known = presets(study_id)
    if name not in known:
        message = _("There is no preset “{name}”. There are: {names}.")
        raise InputError(message.format(name=name, names=", ".join(known)))
    return known[name]
