"""The whole state of the user's work, as one immutable value."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from engine.data import BUILT_IN
from engine.data.plane import Source
from engine.errors import InputError
from engine.fields import Choice, Kind, Place
from engine.i18n import N_, _
from engine.progress import Run
from engine.results import Result
from engine.settings import Changes, under
from engine.studies import STUDIES
from engine.study import Study


@dataclass(frozen=True)
class Project:
    """Every study's settings and every source of data, with one of each in use.

    Keys such as `model.k` address the current study. `data` picks the source, and `data.size`
    addresses it.
    """

    study_id: str = next(iter(STUDIES))
    studies: Mapping[str, Study] = field(default_factory=dict)
    """The studies whose settings have been changed."""
    source_id: str = BUILT_IN[0].id
    sources: Mapping[str, Source] = field(
        default_factory=lambda: {source.id: source for source in BUILT_IN}
    )

    @cached_property
    def study(self) -> Study:
        if self.study_id in self.studies:
            return self.studies[self.study_id]
        return _followed(STUDIES[self.study_id].load()(), {}, self.data, {"data"})

    @property
    def data(self) -> Source:
        return self.sources[self.source_id]

    def run(self) -> Run:
        return self.study.run(self.data)

    def runs_as(self, other: "Project") -> bool:
        """Whether both give the same result, whatever else they hold."""
        return self.study == other.study and (not self.study.uses_data or self.data == other.data)

    def on(self, study_id: str) -> "Project":
        return self if study_id == self.study_id else replace(self, study_id=study_id)

    def opened(self, source: Source) -> "Project":
        """With a source from a file added and in use."""
        added = replace(self, sources={**self.sources, source.id: source})
        return added._changed({"data": source.id})

    def walk(self) -> Iterator[tuple[str, Kind, Any]]:
        """The key, kind and value of every setting that the current study runs on."""
        if self.study.uses_data:
            yield "data", self._source_choice, self.source_id
            yield from self.data.walk("data.")
        yield from self.study.walk()

    def flat(self) -> dict[str, Any]:
        return {key: value for key, _kind, value in self.walk()}

    def record(self, result: Result) -> str:
        """The settings and their result as strict JSON."""
        record = {"study": self.study_id, "settings": self.flat(), **result.json()}
        return json.dumps(record, allow_nan=False)

    def changed(self, changes: Changes) -> "Project":
        if not self.study.uses_data and any(map(_is_about_data, changes)):
            message = _("{study} simulates its own data, and takes no other.")
            raise InputError(message.format(study=_(STUDIES[self.study_id].title)), "data")
        return self._changed(changes)

    def views(self) -> list["Project"]:
        """This project in each view that the current study offers."""
        offer = self.study.offers(self.data).get("view")
        declared = self.study.kinds()["view"]
        assert isinstance(declared, Choice)
        views = offer.options if offer and offer.options else declared.options
        return [self.changed({"view": view}) for view in views]

    @property
    def _source_choice(self) -> Choice:
        titles = {name: source.title for name, source in self.sources.items()}
        return Choice(N_("Data"), titles, help=N_("The data to learn from."), place=Place.DATA)

    def _changed(self, changes: Changes) -> "Project":
        try:
            source_id = self._source_choice.parse(changes.get("data", self.source_id))
            data = self.sources[source_id].changed(under("data", changes))
        except InputError as error:
            raise error.within("data") from None
        of_data = set(filter(_is_about_data, changes))
        own = {key: raw for key, raw in changes.items() if key not in of_data}
        touched = {**self.studies, self.study_id: self.study} if own else self.studies
        studies = {
            name: _followed(study, own if name == self.study_id else {}, data, of_data)
            for name, study in touched.items()
        }
        return Project(self.study_id, studies, source_id, {**self.sources, source_id: data})


def _is_about_data(key: str) -> bool:
    return key.partition(".")[0] == "data"


def _followed(study: Study, own: Changes, data: Source, of_data: set[str]) -> Study:
    if not own and not of_data:
        return study
    study = study.changed(own)
    consequences = study.follow(data, of_data | set(own))
    return study.changed({key: raw for key, raw in consequences.items() if key not in own})
