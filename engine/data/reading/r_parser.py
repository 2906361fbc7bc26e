"""rdata's parser, taught to step over what it does not know.

Most fitted models hold such objects, and one of them would hide every data frame of a workspace.
The layout is that of R's serialize.c.
"""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

from rdata.parser import RData, RObject, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._parser import Parser, parse_r_object_info
from rdata.parser._xdr import ParserXDR

_PAIRLIST, _ENVIRONMENT, _CALL, _BYTECODE, _WEAK_REFERENCE, _RAW = 2, 4, 6, 21, 23, 24
_PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 247, 248, 250, 252
_SKIPPED = {_BYTECODE, _WEAK_REFERENCE, _RAW, _PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND}
# Forms that stand only among the constants of bytecode.
_WITH_ATTRIBUTES, _REPEAT, _REPEATED = (239, 240), 243, 244


class _SkippingParser(Parser):
    _peeked: int | None = None

    def parse_int(self) -> int:
        peeked, self._peeked = self._peeked, None
        return super().parse_int() if peeked is None else peeked

    def _next_type(self) -> int:
        self._peeked = self.parse_int()
        return self._peeked & 0xFF

    def parse_R_object(
        self,
        reference_list: list[RObject] | None = None,
        bytecode_rep_list: list[RObject | None] | None = None,
        info_int: int | None = None,
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        if (kind := self._next_type()) == _PAIRLIST:
            return self._pairlist(references)
        if kind in _SKIPPED:
            return self._placeholder(kind, references)
        return super().parse_R_object(references)

    def _pairlist(self, references: list[RObject]) -> RObject:
        """In a loop, since a workspace may have more objects than Python can recurse."""
        links = []
        while self._next_type() == _PAIRLIST:
            info = parse_r_object_info(self.parse_int())
            attributes = self.parse_R_object(references) if info.attributes else None
            tag = self.parse_R_object(references) if info.tag else None
            links.append((info, self.parse_R_object(references), attributes, tag))
        rest = self.parse_R_object(references)
        for info, item, attributes, tag in reversed(links):
            rest = RObject(info, (item, rest), attributes, tag)
        return rest

    def _placeholder(self, kind: int, references: list[RObject]) -> RObject:
        """An object without its value."""
        info = parse_r_object_info(self.parse_int() - kind + _ENVIRONMENT)
        placeholder = RObject(info, None, None, None)
        if kind == _RAW:
            info.type = RObjectType.RAW
            self.parse_string(self.parse_int())
        elif kind == _BYTECODE:
            self.parse_int()
            self._skip_bytecode(references)
        elif kind in (_PERSISTENT, _PACKAGE):
            self.parse_int()
            self._parse_vector_value(references)
        if kind in (_WEAK_REFERENCE, _PERSISTENT, _PACKAGE):
            references.append(placeholder)
        if info.attributes:
            placeholder.attributes = self.parse_R_object(references)
        return placeholder

    def _skip_bytecode(self, references: list[RObject]) -> None:
        self.parse_R_object(references)
        for _constant in range(self.parse_int()):
            if (kind := self.parse_int()) == _BYTECODE:
                self._skip_bytecode(references)
            else:
                self._skip_constant(kind, references)

    def _skip_constant(self, kind: int, references: list[RObject]) -> None:
        while kind in (_PAIRLIST, _CALL, _REPEATED, *_WITH_ATTRIBUTES):
            if kind == _REPEATED:
                _position, kind = self.parse_int(), self.parse_int()
            if kind in _WITH_ATTRIBUTES:
                self.parse_R_object(references)
            self.parse_R_object(references)  # the tag, which the head and the tail follow
            self._skip_constant(self.parse_int(), references)
            kind = self.parse_int()
        if kind == _REPEAT:
            self.parse_int()
        else:
            self.parse_R_object(references)


class _XdrParser(_SkippingParser, ParserXDR):
    pass


class _NativeParser(_SkippingParser, ParserBinary):
    pass


class _AsciiParser(_SkippingParser, ParserASCII):
    pass


_PARSERS: dict[bytes, Any] = {b"X": _XdrParser, b"B": _NativeParser, b"A": _AsciiParser}


def parse_serialised(serial: bytes, expanders: Mapping[bytes, Callable[[RObject], Any]]) -> RData:
    """`serial` starts with a line that names its format."""
    start = serial.index(b"\n") + 1
    kind = _PARSERS[serial[:start].strip()]
    parser = kind(memoryview(serial)[start:], expand_altrep=True, altrep_constructor_dict=expanders)
    with warnings.catch_warnings(action="ignore"):  # about tags that rdata has no use for
        data = parser.parse_all()
    parser.check_complete()
    return data
