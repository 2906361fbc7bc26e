"""The whole state of the user's work, as one immutable value."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data import catalogue
from learnscope.engine.data.source import WITHOUT_PREFIX, Source
from learnscope.engine.models.base import Model
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.models.registry import MODELS
from learnscope.engine.project.choices import Choices, DataChange, starting_on, updated
from learnscope.engine.project.figures import KeptFigure
from learnscope.engine.project.formulas import (
    carried_over,
    data_following,
    edited_by_pickers,
    typed_formulas,
    with_full_key,
)
from learnscope.engine.project.kept import (
    Kept,
    Successors,
    choices_following,
    freely_named,
    kept_as,
    study_following,
    succeeded,
    with_kept,
)
from learnscope.engine.project.kept_thresholds import threshold_notes, with_threshold_of
from learnscope.engine.project.notices import notices_of
from learnscope.engine.project.outline import Outline
from learnscope.engine.project.picking import entries_in, spelled_out
from learnscope.engine.project.sources import (
    Sources,
    change_source,
    find_source,
    source_titles,
    table_of,
    with_free_name,
)
from learnscope.engine.project.tab import Tab
from learnscope.engine.project.tuned_notes import settings_text, tuned_notes
from learnscope.engine.results.result import Note, Result
from learnscope.engine.runtime.progress import Run
from learnscope.engine.settings.base import Changes, Nested, changes_under
from learnscope.engine.settings.fields import Attached, Choice, ControlState, Kind, Place
from learnscope.engine.studies.base import Study
from learnscope.engine.studies.formula import FORMULA
from learnscope.engine.studies.registry import STUDIES
from learnscope.engine.studies.threshold import THRESHOLD, entry_tied_to

_READING_TABS = ("regression", "ensembles", "knn", "resampling")


@dataclass(frozen=True)
class Project:
    """Every study's settings and every source of data, with one of each in use.

    Keys such as `model.k` address the current study, and `knn.model.k` another. `data` picks the
    source, and `data.size` addresses it. Until one is picked, each study shows its own example.
    `studies` and `sources` hold only what has been changed or opened. `pins` holds, for some
    studies, an earlier project to compare with. `choices` says what the user chose in each.
    `kept` holds configured models, each under a name of its own. `figures` holds the edits to
    exported figures, and `outline` the report.
    """

    study_id: str = next(iter(STUDIES))
    studies: Mapping[str, Study[Any]] = field(default_factory=dict)
    source_id: str = ""
    sources: Sources = field(default_factory=dict)
    pins: Mapping[str, "Project"] = field(default_factory=dict)
    choices: Mapping[str, Choices] = field(default_factory=dict)
    kept: Kept = ()
    figures: tuple[KeptFigure, ...] = ()
    outline: Outline["Project"] = field(default_factory=Outline)

    def on(self, study_id: str) -> "Project":
        """With that study as the current one."""
        return self if study_id == self.study_id else replace(self, study_id=study_id)

    @cached_property
    def tab(self) -> Tab:
        """The current study with its data."""
        study = self.studies.get(self.study_id) or STUDIES[self.study_id].load()()
        upstream = self.on(name).tab if (name := study.upstream_study()) else None
        picked = find_source(self.sources, self.source_id or study.example)
        chosen = upstream.chosen if upstream else picked
        data = chosen if study.can_use(chosen) else find_source(self.sources, study.example)
        if self.study_id not in self.studies:
            study = starting_on(study, data)
        if self.kept:
            study = with_kept(study, self.kept, data if study.uses_data else Source())
        sources = Choice(N_("Data"), self.titles(), help=N_("The data in use."), place=Place.DATA)
        return Tab(self.study_id, study, chosen, data, sources, upstream, self.kept)

    @property
    def study(self) -> Study[Any]:
        return self.tab.study

    @property
    def chosen(self) -> Source:
        """The data that the user picked, which the current study may be unable to use."""
        return self.tab.chosen

    @property
    def data(self) -> Source:
        """The data that the current study runs on."""
        return self.tab.data

    @cached_property
    def data_warning(self) -> Note | None:
        """Why the study shows something other than the data that was picked."""
        return self.tab.data_warning() if self.source_id else None

    @property
    def entry(self) -> ModelEntry:
        """The current tab's model, as Keep takes it."""
        model = self.study.options()["model"]
        assert isinstance(model, Model)
        return ModelEntry(model)

    @property
    def pin(self) -> "Project | None":
        return self.pins.get(self.study_id)

    def walk(self) -> Iterator[tuple[str, Kind, Any]]:
        return self.tab.walk()

    def control_states(self) -> dict[str, ControlState]:
        return self.tab.control_states()

    def shown_settings(self) -> dict[str, str]:
        return self.tab.shown_settings()

    def flat(self) -> dict[str, Any]:
        """The current study's settings as JSON values, which `changed` reads back."""
        return {k: kind.json(v) for k, kind, v in self.walk() if not isinstance(kind, Attached)}

    def titles(self) -> dict[str, str]:
        """Of every source that can be picked."""
        return source_titles(self.sources)

    def own_sources(self) -> dict[str, Source]:
        """The data that the user brought."""
        return {name: s for name, s in self.sources.items() if name not in catalogue.titles()}

    def notices(self) -> list[Note]:
        """One for each chosen setting that has had to change."""
        tabs = [tab for tab in self.tab.with_upstream if tab.id in self.choices]
        notes = {note.text: note for tab in tabs for note in notices_of(tab, self.choices[tab.id])}
        return list(notes.values())

    @cached_property
    def model_notes(self) -> list[Note]:
        """On tuned models whose scores are flattered, and on kept thresholds that do not hold."""
        picked = self.choices.get(self.tab.with_upstream[-1].id, Choices()).tuned
        return [*tuned_notes(self.kept, picked, self.tab), *threshold_notes(self.kept, self.tab)]

    def run(self) -> Run:
        """The current study's progress and results."""
        notes = [*filter(None, [self.data_warning]), *self.notices(), *self.model_notes]
        yield from self.tab.run(self.pin.tab if self.pin else None, notes)

    def runs_as(self, other: "Project") -> bool:
        """Whether both give the same result, whatever else they hold."""
        same_input = not self.study.uses_data or self.tab.input == other.tab.input
        same_warning = self.data_warning == other.data_warning
        return self.study == other.study and self.pin == other.pin and same_input and same_warning

    def record(self, result: Result) -> str:
        """The settings and their result as strict JSON."""
        record = {"study": self.study_id, "settings": self.flat(), **result.json()}
        return json.dumps(record, allow_nan=False)

    def views(self) -> list["Project"]:
        """This project in each view that the current study offers."""
        return [self.changed({"view": view}) for view in self.study.available_views(self.tab.input)]

    def changed(self, changes: Changes) -> "Project":
        """With these settings changed, and whatever follows from that in every study.

        `keep` adds models to the kept ones, and `use` opens one fitted to all training rows.
        `update` gives the kept model of that name the threshold of the model in use.
        """
        if "keep" in changes or "use" in changes:
            return self._keeping_and_using(changes)
        if "update" in changes:
            project = self.changed({key: raw for key, raw in changes.items() if key != "update"})
            name = str(changes["update"])
            return project.with_successors(with_threshold_of(project.kept, name, project.tab))
        if "threshold" in changes:
            others = {key: raw for key, raw in changes.items() if key != "threshold"}
            return (self.changed(others) if others else self)._with_threshold(changes["threshold"])
        if isinstance(entry := changes.get("model"), ModelEntry) and entry.tuning:
            return self.changed({**changes, "model": ModelEntry(entry.model)})._as_tuned()
        changes = spelled_out(with_full_key(changes), self.kept)
        changes = {f"data.{k}" if k in WITHOUT_PREFIX else k: raw for k, raw in changes.items()}
        owners = {key: key.partition(".")[0] for key in changes}
        of_data = {key: changes[key] for key, owner in owners.items() if owner == "data"}
        by_study = {name: changes_under(name, changes) for name in STUDIES if name != "data"}
        by_study[self.study_id] = by_study.get(self.study_id, {}) | {
            key: changes[key] for key, owner in owners.items() if owner not in {"data", *STUDIES}
        }
        after, overruled = self._with_data(of_data)
        if of_data and FORMULA not in by_study[self.study_id]:
            by_study[self.study_id] |= edited_by_pickers(after.tab, self.tab)
        for name, typed in list(typed_formulas(by_study)):
            text, roles = data_following(after.on(name).tab, typed, of_data)
            there, further = after.on(name)._with_data(roles)
            after, overruled = there.on(self.study_id), {**further, **overruled}
            by_study[name][FORMULA] = text
        return after._with_studies_updated(self, by_study, overruled)

    def keeping(self, entry: ModelEntry) -> "Project":
        """With one more kept model, unless one has the same settings already."""
        entry = entry_tied_to(entry, self.data)
        if kept_as(self.kept, entry):
            return self
        entry = freely_named(self.kept, entry)
        return self.with_successors({entry.name: entry})

    def with_successors(self, successors: Successors) -> "Project":
        """With kept models added, replaced or removed, and among the rivals and voters too."""
        kept = self.kept
        return replace(
            self,
            kept=succeeded(kept, successors),
            studies={k: study_following(s, kept, successors) for k, s in self.studies.items()},
            choices={k: choices_following(c, kept, successors) for k, c in self.choices.items()},
        )

    def using(self, entry: ModelEntry) -> "Project":
        """On the first tab that can show this model on the current data, with no random holdout."""
        project = self.changed({"data": self.data.id}) if self.study.uses_data else self
        for name in _READING_TABS:
            there = project.on(name)
            models = there.study.kinds()["model"]
            assert isinstance(models, Nested)
            is_offered = entry.model.id in models.options or entry.model.id not in MODELS
            is_same = there.study.fits_as_resampled(entry.model, there.chosen)
            if is_offered and is_same and there.data is there.chosen:
                break
        changes = {"model": entry, "view": type(there.study).view}
        return there.changed(changes | ({"holdout": 0} if there.data.is_table else {}))

    def opened(self, source: Source, replacing: bool = False) -> "Project":
        """With a new source in use. A table whose name is taken gets a number, unless replacing."""
        source = source if replacing else with_free_name(self.sources, source)
        after = replace(self, source_id=source.id, sources={**self.sources, source.id: source})
        if not replacing:
            after, _overruled = after._with_data(carried_over(after.tab, self.tab))
        return after._with_studies_updated(self, {}, {})

    def closed(self, name: str) -> "Project":
        """Without one of the user's sources, or any pin that holds it."""
        after = replace(
            self,
            source_id="" if name == self.source_id else self.source_id,
            sources={other: source for other, source in self.sources.items() if other != name},
            pins={study: pin for study, pin in self.pins.items() if name not in pin.sources},
            figures=tuple(each for each in self.figures if each.subject.data != name),
        )
        return after._with_studies_updated(self, {}, {})

    def joined_by(self, other: "Project") -> "Project":
        """With the other's report, and the data and kept models that only it has.

        An edited table is copied.
        """
        sources = dict(self.sources)
        for name, source in other.own_sources().items():
            if name not in sources or table_of(source) not in map(table_of, sources.values()):
                source = with_free_name(sources, source)
                sources[source.id] = source
        joined = replace(self, sources=sources, outline=other.outline)
        return reduce(Project.keeping, other.kept, joined)

    def pinning(self, earlier: "Project | None") -> "Project":
        """With the current study compared with an earlier state of it, or with None."""
        pins = {name: pin for name, pin in self.pins.items() if name != self.study_id}
        if earlier:
            pins[self.study_id] = earlier.on(self.study_id).bare()
        return replace(self, pins=pins)

    def bare(self) -> "Project":
        """With nothing but what the current study runs on."""
        tabs = self.tab.with_upstream
        project, data = Project(self.study_id, {tab.id: tab.study for tab in tabs}), tabs[-1].data
        if not self.study.uses_data:
            return project
        return replace(project, source_id=data.id, sources={data.id: data})

    def _keeping_and_using(self, changes: Changes) -> "Project":
        project, rest = self, dict(changes)
        with errors_within("keep"):
            for entry in entries_in(rest.pop("keep", None), self.kept):
                project = project.keeping(entry)
        if "use" not in rest:
            return project.changed(rest)
        with errors_within("use"):
            if len(entries := entries_in(rest.pop("use"), project.kept)) != 1:
                raise InputError(_("Give one model."))
        return project.changed(rest).using(entries[0])

    def _as_tuned(self) -> "Project":
        """Remembering that a search chose the settings of the current tab's model."""
        chosen = replace(self.choices[self.study_id], tuned=settings_text(self.entry.model))
        return replace(self, choices={**self.choices, self.study_id: chosen})

    def _with_threshold(self, raw: Any) -> "Project":
        """The bare key `threshold` is the model's, wherever it can be."""
        tab, owner = self.tab, self.tab.threshold_owner
        by_study = {tab.id: {"threshold": None if owner else raw}}
        if owner:
            by_study[owner.id] = {THRESHOLD: raw}
        try:
            return self._with_studies_updated(self, by_study, {})
        except InputError as error:
            raise InputError(error.message, "threshold") from None

    def _with_data(self, changes: Changes) -> tuple["Project", Changes]:
        """Also gives the earlier values of the data's settings that had to give way."""
        if changes and not self.study.uses_data:
            raise InputError(_("This study simulates its own data, and takes no other."), "data")
        project = self
        if "data" in changes:
            with errors_within("data"):
                project = replace(self, source_id=self.tab.sources.parse(changes["data"]))
        if not (settings := changes_under("data", changes)):
            return project, {}
        source, overruled = change_source(project.tab.editable, settings)

        def holds_more(earlier: Project) -> bool:
            return _width(earlier.sources.get(source.id)) > _width(source)

        # People delete a column so as not to hand it on, and a pin or a report would still hold it.
        if _width(source) < _width(project.tab.editable) and any(
            map(holds_more, self.outline.states())
        ):
            message = _("The report holds this table with that column. Remove its items first.")
            raise InputError(message, "data.table")
        pins = {name: pin for name, pin in self.pins.items() if not holds_more(pin)}
        return replace(project, sources={**self.sources, source.id: source}, pins=pins), overruled

    def _with_studies_updated(
        self, before: "Project", by_study: Mapping[str, Changes], overruled: Changes
    ) -> "Project":
        """With each study's own changes, and whatever follows from those and from the data's."""
        studies, choices = dict(self.studies), dict(self.choices)
        is_new_data = self.sources is not before.sources or self.source_id != before.source_id
        for name in STUDIES:
            changes, chosen = by_study.get(name, {}), choices.get(name, Choices())
            # A note stays until the user has seen its tab and moved on.
            if name == self.study_id and (is_new_data or {*changes} - {"view"}):
                chosen = chosen.without_notes()
            elif self.source_id != before.source_id:
                chosen = chosen.without_notes(of_data_only=True)
            if changes or (is_new_data and name in studies):
                tab = self.on(name).tab
                data = DataChange(before.on(name).data if name in studies else tab.data, tab.data)
                if changes or data.keys:
                    studies[name], chosen = updated(tab.study, chosen, changes, data)
            if overruled:
                chosen = replace(chosen, overruled={**chosen.overruled, **overruled})
            if name in choices or name in studies or overruled:
                choices[name] = chosen
        return replace(self, studies=studies, choices=choices)


def _width(source: Source | None) -> int:
    return len(table.variables) if (table := table_of(source)) is not None else 0
