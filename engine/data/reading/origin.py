"""Where a table came from, so that it can be read again in another way."""

from dataclasses import dataclass, field
from pathlib import Path

from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.settings.fields import Choice


@dataclass(frozen=True, eq=False)
class Origin:
    """A file's path or pasted text, with its options. `used` has every "auto" resolved."""

    name: str
    place: Path | bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    used: ReadOptions | None = None
    applicable: tuple[str, ...] = ()

    @property
    def suffix(self) -> str:
        return self.place.suffix if isinstance(self.place, Path) else ".tsv"

    def description(self) -> str:
        """A sentence that says how the table was read. Empty if the file left nothing to choose."""
        parts = []
        for key, kind, value in (self.used or self.options).walk():
            if key in self.applicable and value != "auto":
                how = _(kind.options[value]) if isinstance(kind, Choice) else value
                parts.append(f"{_(kind.label).lower()}: {how}")
        return _("Read with {how}.").format(how="; ".join(parts)) if parts else ""
