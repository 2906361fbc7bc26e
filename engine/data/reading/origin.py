"""Where a table came from, so that it can be read again in another way."""

from dataclasses import dataclass, field
from pathlib import Path

from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.reader import load_bytes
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
        """A sentence that says how the table was read."""
        used = self.used or self.options
        parts = []
        for key, kind, value in used.walk():
            how = _(kind.options[value]) if isinstance(kind, Choice) else value
            parts += [f"{_(kind.label).lower()}: {how}"] if key in self.applicable else []
        return _("Read with {how}.").format(how="; ".join(parts))

    def content(self) -> bytes:
        return load_bytes(self.place) if isinstance(self.place, Path) else self.place
