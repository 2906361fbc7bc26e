"""What a user may say about how a file is to be read."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.settings.base import Settings
from learnscope.engine.settings.fields import Choice, Place, Text

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_LAST_HEADER = 10_000


@dataclass(frozen=True)
class _AliasedChoice(Choice):
    """A choice whose options have other spellings too."""

    spellings: dict[str, str]

    def parse(self, raw: Any) -> str:
        known_name = self.spellings.get(str(raw).strip(" ").lower() or str(raw))
        return known_name or super().parse(raw)


@dataclass(frozen=True)
class _HeaderRow(Text):
    def parse(self, raw: Any) -> str:
        text = str(raw).strip().lower() or "auto"
        if text in {"auto", "none"}:
            return text
        if ends := re.fullmatch(r"(\d{1,9})(?: ?[-–] ?(\d{1,9}))?", text):
            first, last = int(ends[1]), int(ends[2] or ends[1])
            if 1 <= first <= last <= _LAST_HEADER:
                return header_option(range(first - 1, last))
        raise self.refuse(raw)

    def accepts(self) -> str:
        return _("auto, none, a row number from 1 to {last:,}, or rows such as 2-3").format(
            last=_LAST_HEADER
        )


def header_rows(option: str) -> range:
    """The indices of the rows that the option `header` gives, which "auto" and "none" do not."""
    first, _dash, last = option.partition("-")
    return range(int(first) - 1, int(last or first)) if first.isdecimal() else range(0)


def header_option(rows: range) -> str:
    if not rows:
        return "none"
    return f"{rows.start + 1}-{rows.stop}" if len(rows) > 1 else str(rows.stop)


_AUTO = {"auto": N_("Automatic")}
_ENCODING = _AliasedChoice(
    N_("Encoding"),
    _AUTO
    | {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp949": N_("Korean (cp949)"),
        "cp1252": N_("Western European (cp1252)"),
        "cp1250": N_("Central European (cp1250)"),
        "cp1251": N_("Cyrillic (cp1251)"),
        "cp932": N_("Japanese (cp932)"),
        "gb18030": N_("Chinese (GB 18030)"),
        "mac-roman": N_("Western, old Mac"),
    },
    {
        "utf8": "utf-8",
        "utf-8-sig": "utf-8",
        "utf16": "utf-16",
        "euc-kr": "cp949",
        "latin1": "cp1252",
        "latin-1": "cp1252",
        "iso-8859-1": "cp1252",
        "windows-1252": "cp1252",
    },
    help=N_("How the file stores its letters. Change it if names look garbled."),
    place=Place.DATA,
)
_SEPARATOR = _AliasedChoice(
    N_("Separator"),
    _AUTO
    | {
        "comma": N_("Comma"),
        "semicolon": N_("Semicolon"),
        "tab": N_("Tab"),
        "bar": N_("Vertical bar"),
        "space": N_("Spaces"),
        "none": N_("None (one column)"),
    },
    {sign: name for name, sign in SEPARATORS.items()} | {"\\t": "tab", "pipe": "bar"},
    help=N_("What stands between the cells of a row."),
    place=Place.DATA,
)
_HEADER = _HeaderRow(
    N_("Header row"),
    help=N_("The row of the file that names the columns, rows such as 2-3, auto, or none."),
    place=Place.DATA,
)
_NUMBERS = _AliasedChoice(
    N_("Numbers"),
    _AUTO | {"point": N_("Decimal point (1,234.5)"), "comma": N_("Decimal comma (1.234,5)")},
    {".": "point", ",": "comma"},
    help=N_("The decimal mark. The other mark may then group thousands."),
    place=Place.DATA,
)
_DATES = _AliasedChoice(
    N_("Dates"),
    _AUTO
    | {
        "day-first": N_("Day first"),
        "month-first": N_("Month first"),
        "year-first": N_("Year first"),
        "text": N_("Keep as text"),
    },
    {"dmy": "day-first", "mdy": "month-first", "ymd": "year-first"},
    help=N_("The order of day, month and year in dates such as 01/02/2024."),
    place=Place.DATA,
)
_SHEET = Text(
    N_("Sheet"),
    help=N_("The name or number of a sheet, or of a data frame in an R file."),
    place=Place.DATA,
)


class ReadOptions(Settings):
    """How to read a file. Whatever is "auto" is detected from its content."""

    encoding: Annotated[str, _ENCODING] = "auto"
    separator: Annotated[str, _SEPARATOR] = "auto"
    header: Annotated[str, _HEADER] = "auto"
    numbers: Annotated[str, _NUMBERS] = "auto"
    dates: Annotated[str, _DATES] = "auto"
    sheet: Annotated[str, _SHEET] = ""
    usual_dates: str = ""
    """No setting, but the training table's order, for dates whose own cells do not decide."""

    def sheet_among(self, names: tuple[str, ...]) -> str:
        """The name that `sheet` stands for: itself, itself in any case, or its number."""
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.strip().casefold(): name for name in names}
        if found := self.sheet if self.sheet in names else known.get(self.sheet.casefold()):
            return found
        message = _("The file has no “{given}”. It has: {names}.")
        raise InputError(message.format(given=self.sheet, names=", ".join(names[:30])), "sheet")
