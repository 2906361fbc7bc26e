"""From the bytes of an R file to its objects, as rdata parses them."""

import io
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from rdata.conversion import convert_char
from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectType

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.formats import PACKINGS
from learnscope.engine.data.reading.r_parser import parse_serialised
from learnscope.engine.data.tables.limits import check_cells, check_shape, check_unpacked
from learnscope.engine.runtime.progress import Progress, Task

_MODES = {
    RObjectType.LGL: "logical",
    RObjectType.INT: "integer",
    RObjectType.REAL: "numeric",
    RObjectType.CPLX: "complex",
    RObjectType.STR: "character",
    RObjectType.VEC: "list",
    RObjectType.CLO: "function",
    RObjectType.ENV: "environment",
    RObjectType.NILVALUE: "NULL",
}


def parse_r(content: bytes) -> Task[RData]:
    """Raises InputError past a limit, and whatever a damaged file leads rdata to."""
    unpacked = yield from _unpacked(content)
    # The serialisation starts with its format, after a line such as RDX3 in a workspace.
    serial = unpacked[unpacked.index(b"\n") + 1 :] if unpacked.startswith(b"RD") else unpacked
    return parse_serialised(serial, _expanders())


def _unpacked(content: bytes) -> Task[bytes]:
    """Unpack here, under a limit, all that rdata would unpack without one."""
    for signature, unpack in PACKINGS.items():
        if content.startswith(signature):
            result = io.BytesIO()
            with unpack(source := io.BytesIO(content)) as stream:
                while result.write(stream.read(2**19)):
                    check_unpacked(result.tell(), len(content))
                    yield Progress(source.tell(), len(content))
            return result.getvalue()
    return content


def _expanders() -> dict[bytes, Callable[[RObject], Any]]:
    """How R's compact forms of vectors are expanded, within one file's limit of cells."""
    total = 0

    def bounded(expand: Callable[[RObject], Any], state: RObject) -> Any:
        """R stores 1:n as three numbers, however large n is."""
        nonlocal total
        length, start, step = state.value
        total += max(int(length), 0)
        check_shape(int(length), 1)
        check_cells(total)
        # rdata's own values stop two short in a falling sequence, so it only gives their kind.
        kind, one = expand(replace(state, value=np.ones(3)))
        return kind, (start + step * np.arange(int(length))).astype(one.dtype)

    return {
        name: partial(bounded, expand) if name.startswith(b"compact") else expand
        for name, expand in DEFAULT_ALTREP_MAP.items()
    }


def tagged(pairs: RObject | None) -> dict[str, RObject]:
    """The items of a pairlist, such as a workspace or an object's attributes."""
    items = {}
    while pairs is not None and pairs.info.type is RObjectType.LIST and pairs.tag is not None:
        symbol = pairs.tag.referenced_object or pairs.tag
        item, pairs = pairs.value
        items[symbol.value.value.decode(errors="replace")] = item
    return items


def classes_of(item: RObject) -> list[str]:
    """As R's `class` gives them."""
    attributes = tagged(item.attributes)
    if "class" in attributes:
        return [name.value.decode(errors="replace") for name in attributes["class"].value]
    if "dim" in attributes:
        return ["matrix" if len(attributes["dim"].value) == 2 else "array"]
    kind = (item.referenced_object or item).info.type
    return [_MODES.get(kind, kind.name.lower())]


def texts_of(strings: list[RObject], encoding: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # undecodable text comes back as bytes
        texts = [convert_char(string, default_encoding=encoding) or "" for string in strings]
    decoded = [text for text in texts if isinstance(text, str)]
    if len(decoded) < len(texts):
        message = _("The file has text that is not {encoding}. Choose its encoding.")
        raise InputError(message.format(encoding=encoding), "encoding")
    return decoded
