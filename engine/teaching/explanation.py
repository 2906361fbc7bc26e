"""What the Explain panel says of a result, from the files in `resources/explanations/`."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from learnscope import resources
from learnscope.engine.core.records import Record
from learnscope.engine.teaching.facts import Claim, Facts, UnknownFact
from learnscope.engine.teaching.prose import Block, Paragraph, Prose, Span


@dataclass(frozen=True, eq=False)
class Section:
    """Part of an explanation, shown if its `conditions` hold and any of its `plots` is shown.

    With no `plots`, only the conditions count. Any of the `exceptions` that holds hides it.
    """

    title: Prose
    text: Prose
    plots: list[str]
    conditions: list[Claim]
    exceptions: list[Claim]

    def blocks(self, facts: Facts) -> list[Block]:
        """The filled-in text: none if the section does not apply or quotes an unknown fact."""
        shown = {plot.key for plot in facts.result.plots}
        if self.plots and shown.isdisjoint(self.plots):
            return []
        if any(_holds(claim, facts) for claim in self.exceptions):
            return []
        with suppress(UnknownFact):
            if all(condition.holds(facts) for condition in self.conditions):
                title = self.title.line(facts)
                heading = [Paragraph((Span(title),), "heading")] if title else []
                return [*heading, *self.text.blocks(facts)]
        return []


@cache
def sections(study_id: str) -> list[Section]:
    path = resources.FOLDER / "explanations" / f"{study_id}.toml"
    content = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return [_section(record) for record in Record(content).records("section")]


def explanation(facts: Facts) -> list[Block]:
    """The Explain panel's text for a result."""
    return [block for each in sections(facts.project.study_id) for block in each.blocks(facts)]


def _holds(claim: Claim, facts: Facts) -> bool:
    """A claim about a fact that the result lacks does not."""
    with suppress(UnknownFact):
        return claim.holds(facts)
    return False


def _section(record: Record) -> Section:
    record.allow("title", "text", "plots", "when", "unless")
    return Section(
        Prose.read(record, "title"),
        Prose.read(record, "text", required=True),
        record.items("plots", str),
        [Claim(text) for text in record.items("when", str)],
        [Claim(text) for text in record.items("unless", str)],
    )
