"""Which format a file has: by its content where that tells, and else by its suffix."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _

FORMAT_OF = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook"),
    ".arff": "arff",
    **dict.fromkeys((".rda", ".rdata", ".rds"), "r"),
    **dict.fromkeys((".sav", ".zsav"), "sav"),
    ".por": "por",
    ".dta": "dta",
}
PACKINGS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_HEAD = 2**16
_BOM = rb"(?:\xef\xbb\xbf)?"
_UNPACKED_R = rb"RD[XBA][23]\r?\n|[XB]\n\x00*[\x02\x03]|A\r?\n[23]\r?\n\d{4}"
_SIGNATURES = {
    "r": rb"RD[XB][23]\n[XB]\n|X\n\x00{3}[\x02\x03]",
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb".{40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01",
    "arff": _BOM + rb"(?:\s|%[^\r\n]*+)*+(?i:@relation)\s",
}
_ZIP, _OLE = b"PK\3\4", b"\xd0\xcf\x11\xe0"


class _Unsupported(NamedTuple):
    """`signature` matches the start of the content, and `part` a name in a zip archive."""

    title: str
    advice: str
    suffixes: str
    signature: bytes = b""
    part: str = ""


_EXPORT = N_("Export the table as CSV from the program that made it, and open that.")
_CONVERT = N_("Load it in R or Python, save the table as CSV, and open that.")
_COPY = N_("Copy the table from it and paste it here, or save the table as CSV.")
_UNPACK = N_("Unpack it, and open the table inside.")
_SOURCE = N_("Open the data file that it was made from.")
_RUN = N_("Open the data file that it reads or writes.")
_ARCHIVE = _Unsupported(N_("a zip archive"), _UNPACK, ".zip", rb"PK(?:\x03\x04|\x05\x06)")
_WORD = _Unsupported(N_("a Word document"), _COPY, ".doc .docx .rtf", rb"\{\\rtf1", "word/")
_HANGUL = _Unsupported(N_("a Hangul document"), _COPY, ".hwp .hwpx", part="Contents/content.hpf")
_SLIDES = _Unsupported(N_("a PowerPoint presentation"), _COPY, ".ppt .pptx", part="ppt/")
_OLE_STREAMS = {"WordDocument": _WORD, "HwpSummary": _HANGUL, "PowerPoint Document": _SLIDES}
_UNSUPPORTED = (
    _Unsupported(N_("a Parquet file"), _CONVERT, ".parquet .pq", rb"PAR1[\x00\x15]"),
    _Unsupported(N_("a Feather or Arrow file"), _CONVERT, ".feather .arrow", rb"(ARROW1|FEA1)\x00"),
    _Unsupported(
        N_("a SAS file"),
        _EXPORT,
        ".sas7bdat .sas7bcat .xpt",
        rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB",
    ),
    _Unsupported(N_("a MATLAB file"), _EXPORT, ".mat", rb"MATLAB \d\.\d MAT-file"),
    _Unsupported(
        N_("an HDF5 or NetCDF file"), _CONVERT, ".h5 .hdf5 .hdf .nc", rb"\x89HDF\r\n|CDF[\x01\x02]"
    ),
    _Unsupported(N_("an SQLite database"), _EXPORT, ".sqlite .sqlite3", rb"SQLite format 3\x00"),
    _Unsupported(
        N_("a database"),
        _EXPORT,
        ".db .mdb .accdb .dbf .duckdb",
        rb"\x00\x01\x00\x00Standard (Jet|ACE)",
    ),
    _Unsupported(
        N_("a Python pickle"),
        _CONVERT,
        ".pkl .pickle .joblib",
        rb"\x80([\x04\x05]\x95|[\x02\x03][c(\]}])",
    ),
    _Unsupported(N_("a NumPy file"), _CONVERT, ".npy .npz", rb"\x93NUMPY", r".*\.npy$"),
    _Unsupported(
        N_("a JSON file"),
        _CONVERT,
        ".json .jsonl .ndjson .geojson",
        _BOM + rb'\s*+(\[\s*+)?\{\s*+"[^"\n]*+"\s*+:',
    ),
    _Unsupported(
        N_("a web page"),
        _COPY,
        ".html .htm",
        _BOM + rb"\s*+(?i:<!doctype html|<(html|head|meta|table)[\s>])",
    ),
    _Unsupported(N_("an XML file"), _EXPORT, ".xml", _BOM + rb"\s*+<\?xml\s"),
    _Unsupported(N_("a PDF document"), _COPY, ".pdf", rb"%PDF-\d"),
    _WORD,
    _HANGUL,
    _SLIDES,
    _Unsupported(N_("an OpenDocument text or presentation"), _COPY, ".odt .odp"),
    _Unsupported(N_("an Apple Numbers or Pages file"), _EXPORT, ".numbers .pages", part="Index/"),
    _Unsupported(N_("a Minitab or JMP file"), _EXPORT, ".mtw .mwx .mpj .mpx .jmp"),
    _Unsupported(N_("SPSS output"), _SOURCE, ".spv .spo", part="outputViewer"),
    _Unsupported(N_("a script or a notebook"), _RUN, ".r .rmd .qmd .py .ipynb .sps .do .sas"),
    _Unsupported(
        N_("an image"),
        _SOURCE,
        ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .svg",
        rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|BM.{4}\x00{4}",
    ),
    _Unsupported(N_("a gzip archive"), _UNPACK, ".gz .tgz", rb"\x1f\x8b"),
    _Unsupported(
        N_("an archive"),
        _UNPACK,
        ".bz2 .xz .7z .rar .tar .zst",
        rb"BZh\d1AY&SY|\xfd7zXZ\x00|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar(\x00|  \x00)",
    ),
    _ARCHIVE,
)
_BY_SUFFIX = {suffix: kind for kind in _UNSUPPORTED for suffix in kind.suffixes.split()}


def format_of(content: bytes, suffix: str) -> str:
    """One of the values of `FORMAT_OF`. Raises InputError for a format that is not read."""
    head = content[:_HEAD]
    found = _by_content(content, head, suffix) or _BY_SUFFIX.get(suffix)
    if isinstance(found, _Unsupported):
        message = _("It is {format}, which Learnscope does not read.")
        raise InputError(f"{message.format(format=_(found.title))} {_(found.advice)}")
    if not found and suffix == ".dta" and b"\0" not in head:
        return "text"  # some courses give plain text this suffix
    return found or FORMAT_OF.get(suffix, "text")


def _by_content(content: bytes, head: bytes, suffix: str) -> str | _Unsupported | None:
    if head.startswith(_ZIP):
        return _zip_format(content, suffix)
    if head.startswith(_OLE):
        return _ole_format(content, suffix)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    for signature, unpack in PACKINGS.items():
        if head.startswith(signature):
            start = b""
            with suppress(EOFError, OSError, lzma.LZMAError, zlib.error):
                start = unpack(io.BytesIO(content)).read(16)
            # R packs its files. Its reader reports a packing that is broken.
            if re.match(_UNPACKED_R, start) or (
                not start.strip(b"\0") and FORMAT_OF.get(suffix) == "r"
            ):
                return "r"
    signed = (kind for kind in _UNSUPPORTED if kind.signature)
    return next((kind for kind in signed if re.match(kind.signature, head, re.DOTALL)), None)


def _zip_format(content: bytes, suffix: str) -> str | _Unsupported:
    """Spreadsheets and documents are zip archives too, and the names of their parts tell."""
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        return _BY_SUFFIX.get(suffix, "workbook")  # whose reader reports the damage
    if b"opendocument.text" in content[:200] or b"opendocument.presentation" in content[:200]:
        return _BY_SUFFIX[".odt"]
    if any(name.startswith(("xl/", "xl\\")) or name == "content.xml" for name in names):
        return "workbook"
    for kind in _UNSUPPORTED:
        if kind.part and any(re.match(kind.part, name) for name in names):
            return kind
    return _BY_SUFFIX.get(suffix, _ARCHIVE)


def _ole_format(content: bytes, suffix: str) -> str | _Unsupported:
    """Old Office files share a container, and the names of its streams tell."""
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if "Workbook\0".encode("utf-16-le") not in content:
        for stream, kind in _OLE_STREAMS.items():
            if stream.encode("utf-16-le") in content:
                return kind
    return "workbook"
