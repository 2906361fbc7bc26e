"""The whole state of the user's work, as one immutable value."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, count
from typing import Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data import catalogue
from learnscope.engine.data.source import WITHOUT_PREFIX, Source, project_key
from learnscope.engine.project.choices import (
    Choices,
    DataChange,
    overruled_note,
    starting_on,
    updated,
)
from learnscope.engine.results.pins import SettingDifference, compared
from learnscope.engine.results.result import Note, Result
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import LazyResult, Progress, Run, Task, final_result
from learnscope.engine.settings.base import Changes, under
from learnscope.engine.settings.display import setting_text
from learnscope.engine.settings.fields import Attached, Choice, ControlState, Kind, Place
from learnscope.engine.studies.base import Study, UpstreamStudy
from learnscope.engine.studies.registry import STUDIES


@dataclass(frozen=True)
class Project:
    """Every study's settings and every source of data, with one of each in use.

    Keys such as `model.k` address the current study, and `knn.model.k` another. `data` picks the
    source, and `data.size` addresses it. Until one is picked, each study shows its own example.
    `studies` and `sources` hold only what has been changed or opened. `pins` holds, for some
    studies, an earlier project to compare with. `choices` says what the user chose in each.
    """

    study_id: str = next(iter(STUDIES))
    studies: Mapping[str, Study[Any]] = field(default_factory=dict)
    source_id: str = ""
    sources: Mapping[str, Source] = field(default_factory=dict)
    pins: Mapping[str, "Project"] = field(default_factory=dict)
    choices: Mapping[str, Choices] = field(default_factory=dict)

    def on(self, study_id: str) -> "Project":
        return self if study_id == self.study_id else replace(self, study_id=study_id)

    @cached_property
    def study(self) -> Study[Any]:
        if self.study_id in self.studies:
            return self.studies[self.study_id]
        return starting_on(self._unfollowed, self.data)

    @cached_property
    def chosen(self) -> Source:
        """The data that the user picked, which the current study may be unable to use."""
        upstream_study = self._unfollowed.upstream_study()
        return (
            self.on(upstream_study).chosen
            if upstream_study
            else self._source(self.source_id or self._unfollowed.example)
        )

    @cached_property
    def data(self) -> Source:
        """The data that the current study runs on."""
        study = self._unfollowed
        return self.chosen if study.can_use(self.chosen) else self._source(study.example)

    @cached_property
    def data_warning(self) -> Note | None:
        """Why the study shows something other than the data that was picked."""
        return self.study.data_warning(self.chosen, self.data) if self.source_id else None

    @property
    def pin(self) -> "Project | None":
        return self.pins.get(self.study_id)

    def pinning(self, earlier: "Project | None") -> "Project":
        """With the current study compared with an earlier state of it, or with None."""
        pins = {name: pin for name, pin in self.pins.items() if name != self.study_id}
        if earlier:
            pins[self.study_id] = earlier.on(self.study_id).bare()
        return replace(self, pins=pins)

    def bare(self) -> "Project":
        """With nothing but what the current study runs on."""
        studies = {each.study_id: each.study for each in self._involved}
        data = self._involved[-1].data
        if not self.study.uses_data:
            return Project(self.study_id, studies)
        return Project(self.study_id, studies, data.id, {data.id: data})

    def run(self) -> Run:
        pinned = (yield from self.pin._as_pinned(self.study.view)) if self.pin else None
        yield from self._loading()
        for step in self.study.run(self._input):
            yield step if isinstance(step, Progress) else partial(self._finished, step, pinned)

    def runs_as(self, other: "Project") -> bool:
        """Whether both give the same result, whatever else they hold."""
        if (self.study, self.data_warning, self.pin) != (
            other.study,
            other.data_warning,
            other.pin,
        ):
            return False
        return not self.study.uses_data or self._input == other._input

    def titles(self) -> dict[str, str]:
        """Every source that can be picked."""
        return catalogue.titles() | {name: source.title for name, source in self.sources.items()}

    def own_sources(self) -> dict[str, Source]:
        """The data that the user brought."""
        return {name: s for name, s in self.sources.items() if name not in catalogue.titles()}

    def opened(self, source: Source, replacing: bool = False) -> "Project":
        """With a new source in use. A table whose name is taken gets a number, unless replacing."""
        source = source if replacing else self._renamed(source)
        after = replace(self, source_id=source.id, sources={**self.sources, source.id: source})
        return after._followed(self, {})

    def joined_by(self, other: "Project") -> "Project":
        """With the user's data that only the other has. A table edited there comes as a copy."""
        project = self
        for name, source in other.own_sources().items():
            held = [getattr(each, "table", None) for each in project.sources.values()]
            if name not in project.sources or getattr(source, "table", None) not in held:
                source = project._renamed(source)
                project = replace(project, sources={**project.sources, source.id: source})
        return project

    def closed(self, name: str) -> "Project":
        """Without one of the user's sources, or any pin that holds it."""
        after = replace(
            self,
            source_id="" if name == self.source_id else self.source_id,
            sources={other: source for other, source in self.sources.items() if other != name},
            pins={study: pin for study, pin in self.pins.items() if name not in pin.sources},
        )
        return after._followed(self, {})

    def walk(self) -> Iterator[tuple[str, Kind, Any]]:
        """The key, kind and value of every setting that the current study runs on."""
        if self.study.uses_data:
            yield "data", self._source_choice, self.chosen.id
            for key, kind, value in self._adjustable.walk():
                yield project_key(key), kind, value
        yield from self.study.walk()
        if upstream_study := self.study.upstream_study():
            for key, kind, value in self.on(upstream_study).study.walk(f"{upstream_study}."):
                yield key, replace(kind, place=Place.NOWHERE), value

    def control_states(self) -> dict[str, ControlState]:
        of_data = self._adjustable.control_states() if self.study.uses_data else {}
        own = self.study.control_states(self._input)
        states = {project_key(key): state for key, state in of_data.items()}
        states |= {
            name: ControlState(remark=option.remark())
            for name, option in self.study.options().items()
        }
        return states | {key: state.over(states.get(key)) for key, state in own.items()}

    def shown_settings(self) -> dict[str, str]:
        states = self.control_states()
        return {
            key: setting_text(kind, value, states.get(key, ControlState()))
            for key, kind, value in self.walk()
        }

    def flat(self) -> dict[str, Any]:
        return {key: value for key, kind, value in self.walk() if not isinstance(kind, Attached)}

    def record(self, result: Result) -> str:
        """The settings and their result as strict JSON."""
        record = {"study": self.study_id, "settings": self.flat(), **result.json()}
        return json.dumps(record, allow_nan=False)

    def views(self) -> list["Project"]:
        """This project in each view that the current study offers."""
        return [self.changed({"view": view}) for view in self.study.available_views(self._input)]

    def changed(self, changes: Changes) -> "Project":
        changes = {f"data.{k}" if k in WITHOUT_PREFIX else k: raw for k, raw in changes.items()}
        owners = {key: key.partition(".")[0] for key in changes}
        of_data = {key: changes[key] for key, owner in owners.items() if owner == "data"}
        own = {name: under(name, changes) for name in STUDIES if name != "data"}
        own[self.study_id] = own.get(self.study_id, {}) | {
            key: changes[key] for key, owner in owners.items() if owner not in {"data", *STUDIES}
        }
        after, overruled = self._with_data(of_data)
        return after._followed(self, own, overruled)

    def notices(self) -> list[Note]:
        """One for each chosen setting that the last change made invalid."""
        return [
            overruled_note(kind, overruled[key], value)
            for each in self._involved
            if (overruled := each.choices.get(each.study_id, Choices()).overruled)
            for key, kind, value in each.walk()
            if key in overruled
        ]

    @cached_property
    def _unfollowed(self) -> Study[Any]:
        return self.studies.get(self.study_id) or STUDIES[self.study_id].load()()

    @property
    def _adjustable(self) -> Source:
        """A table's controls stay where it cannot be used, since they may cure that."""
        return self.chosen if "target" in self.chosen.kinds() else self.data

    @property
    def _input(self) -> Source:
        if upstream_study := self.study.upstream_study():
            return UpstreamStudy(
                study=self.on(upstream_study).study, data=self.on(upstream_study).data
            )
        return self.data

    @property
    def _source_choice(self) -> Choice:
        return Choice(N_("Data"), self.titles(), help=N_("The data in use."), place=Place.DATA)

    def _renamed(self, source: Source) -> Source:
        names = chain([source.id], (f"{source.id} ({number})" for number in count(2)))
        name = next(name for name in names if name not in self.titles())
        return source if name == source.id else source.named(name)

    def _source(self, name: str) -> Source:
        return self.sources.get(name) or catalogue.built_in(name)

    @property
    def _involved(self) -> list["Project"]:
        """The current study, and any that it borrows from."""
        return [
            self,
            *([self.on(upstream_study)] if (upstream_study := self.study.upstream_study()) else []),
        ]

    def _loading(self) -> Task[None]:
        for each in self._involved:
            for option in each.study.options().values():
                yield from option.prepare()

    def _as_pinned(self, view: str) -> Task[Result]:
        """In the live result's view, if that has a result."""
        yield from self._loading()
        with suppress(InputError):
            return (yield from _answer(self.study.changed({"view": view}), self._input))
        return (yield from _answer(self.study, self._input))

    def _differences(self, pin: "Project") -> Iterator[SettingDifference]:
        live = self.bare()
        earlier = {key: value for key, _kind, value in pin.walk()}
        then, now = pin.shown_settings(), live.shown_settings()
        beside_the_point = {"view", *(["data.table"] * (live.source_id != pin.source_id))}
        for key, kind, value in live.walk():
            if key in earlier and key not in beside_the_point and earlier[key] != value:
                yield SettingDifference(_(kind.label), then[key], now[key])

    def _finished(self, lazy_result: LazyResult, pinned: Result | None) -> Result:
        result = lazy_result()
        if self.pin and pinned:
            result = compared(result, pinned, list(self._differences(self.pin)))
        notes = [*filter(None, [self.data_warning]), *self.notices()]
        return replace(result, notes=[*notes, *result.notes]) if notes else result

    def _with_data(self, changes: Changes) -> tuple["Project", Changes]:
        """Also gives the earlier values of the data's settings that had to give way."""
        if changes and not self._unfollowed.uses_data:
            raise InputError(_("This study simulates its own data, and takes no other."), "data")
        try:
            picked = self._source_choice.parse(changes["data"]) if "data" in changes else None
            project = replace(self, source_id=picked) if picked else self
            if not (settings := under("data", changes)):
                return project, {}
            before = project._adjustable
            due = {k: v for k, v in before.corrections(settings).items() if k not in settings}
            source = before.changed({**due, **settings})
        except InputError as error:
            raise InputError(error.message, project_key(error.field)) from None
        # People delete a column so as not to hand it on, and a pin would still hold it.
        pins = {
            k: p for k, p in self.pins.items() if _width(p.sources.get(source.id)) <= _width(source)
        }
        overruled = {project_key(key): was for key in due if (was := getattr(before, key))}
        return replace(project, sources={**self.sources, source.id: source}, pins=pins), overruled

    def _followed(
        self, before: "Project", own: Mapping[str, Changes], overruled: Changes | None = None
    ) -> "Project":
        """With each study's own changes, and whatever follows from those and from the data's."""
        studies, choices = dict(self.studies), dict(self.choices)
        for name in STUDIES:
            changes, is_current = own.get(name, {}), name == self.study_id
            if not (changes or name in studies or (is_current and overruled)):
                continue
            now = self.on(name)
            data = DataChange(before.on(name).data if name in studies else now.data, now.data)
            if not (changes or data.keys or (is_current and overruled)):
                continue
            chosen = choices.get(name, Choices())
            # A note stays until the user has seen its tab and moved on.
            if is_current and {*changes, *data.keys} != {"view"}:
                chosen = replace(chosen, overruled={})
            studies[name], chosen = updated(now.study, chosen, changes, data)
            if is_current and overruled:
                chosen = replace(chosen, overruled={**chosen.overruled, **overruled})
            choices[name] = chosen
        return replace(self, studies=studies, choices=choices)


def _width(source: Source | None) -> int:
    return len(table.variables) if (table := getattr(source, "table", None)) is not None else 0


@cached_task
def _answer(study: Study[Any], data: Source) -> Task[Result]:
    return final_result(study.run(data))
