"""Named starting points for each study, read from `resources/presets/`."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache

from learnscope import resources
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data import catalogue
from learnscope.engine.project.choices import Choices
from learnscope.engine.project.project import Project
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.registry import STUDIES


@dataclass(frozen=True)
class Preset:
    """`data` lists sources in order of preference; the first that the project has is used."""

    title: str
    settings: Changes
    data: tuple[str, ...] = ()

    def applied(self, project: Project, changes: Changes | None = None) -> Project:
        """Start the current study afresh from this preset, with further changes on top."""
        source_id = next((name for name in self.data if name in project.titles()), None)
        afresh = source_id if source_id in catalogue.titles() else None
        project = replace(
            project,
            studies={name: s for name, s in project.studies.items() if name != project.study_id},
            choices={name: c for name, c in project.choices.items() if name != project.study_id},
            sources={name: s for name, s in project.sources.items() if name != afresh},
        )
        data = {"data": source_id} if source_id else {}
        project = project.changed({**data, **self.settings})
        # Its model is what a preset is picked for. The rest suits its own data, and not the user's.
        chosen = Choices(frozenset({"model", "model.base"} & {*self.settings}))
        project = replace(project, choices={**project.choices, project.study_id: chosen})
        return project.changed(changes or {})


@cache
def presets(study_id: str) -> dict[str, Preset]:
    """A study without a file has just the one that it opens on."""
    path = resources.FOLDER / "presets" / f"{study_id}.toml"
    if not path.exists():
        return {"default": Preset(STUDIES[study_id].title, {})}
    return {
        name: Preset(entry["title"], entry.get("settings", {}), tuple(entry.get("data", ())))
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def preset(study_id: str, name: str) -> Preset:
    known = presets(study_id)
    if name not in known:
        message = _("There is no preset “{name}”. There are: {names}.")
        raise InputError(message.format(name=name, names=", ".join(known)))
    return known[name]
