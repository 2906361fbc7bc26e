"""Bring the catalogues up to date with the sources: `python -m scripts.translations`.

It prints the text that has no translation yet. Fill that in, in the .po file, and run it again.
"""

import io
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from learnscope import resources
from learnscope.engine.core import i18n

ROOT = resources.FOLDER.parent
TRANSLATED = [language for language in i18n.LANGUAGES if language != "en"]

_CODE = ("api/*.py", "engine/**/*.py", "gui/**/*.py")
# The keys whose text is shown, in each table of these files.
_DATA = {
    "resources/presets/*.toml": ("title", "group"),
    "resources/datasets/catalogue.toml": ("title", "credit"),
}


class _Undated(Catalog):
    """Without the dates, Babel's version and the blanks for names, the files are reproducible."""

    @property  # type: ignore[misc]
    def mime_headers(self) -> list[tuple[str, str]]:
        return [("Language", str(self.locale)), ("Content-Type", "text/plain; charset=utf-8\n")]


def source_files() -> list[Path]:
    return [path for pattern in _CODE for path in ROOT.glob(pattern)]


def marked_text() -> Iterator[tuple[str, Path]]:
    """Each text to translate, with the file that it is in."""
    for path in source_files():
        for _line, text, *_rest in extract_from_file("python", path, {"_": None, "N_": None}):
            yield str(text), path
    for pattern, keys in _DATA.items():
        for path in ROOT.glob(pattern):
            for entry in tomllib.loads(path.read_text(encoding="utf-8")).values():
                yield from ((entry[key], path) for key in keys if key in entry)


def po_path(language: str) -> Path:
    return i18n.FOLDER / language / "LC_MESSAGES" / f"{i18n.DOMAIN}.po"


def updated(language: str) -> Catalog:
    """The marked text, with the translations and translators' comments that the .po file has."""
    with po_path(language).open("rb") as file:
        known = {message.id: message for message in read_po(file) if not message.fuzzy}
    comment = "# Translate here, then run `python -m scripts.translations`."
    catalogue = _Undated(language, header_comment=comment, fuzzy=False)
    for text, path in sorted(set(marked_text())):
        old = known.get(text)
        message = catalogue.add(
            text,
            old.string if old else "",
            [(path.relative_to(ROOT).as_posix(), 0)],
            user_comments=old.user_comments if old else (),
        )
        # Babel takes the “% i” of “95 % interval” for a placeholder.
        message.flags.discard("python-format")
    return catalogue


def files(catalogue: Catalog) -> dict[Path, bytes]:
    """What the .po and the .mo file should hold."""
    po, mo = io.BytesIO(), io.BytesIO()
    write_po(po, catalogue, width=0, include_lineno=False)
    write_mo(mo, catalogue)
    path = po_path(str(catalogue.locale))
    return {path: po.getvalue().rstrip() + b"\n", path.with_suffix(".mo"): mo.getvalue()}


def untranslated(catalogue: Catalog) -> list[str]:
    return [str(message.id) for message in catalogue if not message.string]


def main() -> None:
    for language in TRANSLATED:
        catalogue = updated(language)
        for path, content in files(catalogue).items():
            path.write_bytes(content)
        missing = untranslated(catalogue)
        print(f"{language}: {len(missing)} of {len(catalogue)} untranslated")
        for text in missing:
            print(f"  {text!r}")


if __name__ == "__main__":
    main()
