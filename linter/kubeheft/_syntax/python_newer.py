"""Rewrites syntax that is newer than the running interpreter into older syntax of the same length in bytes."""

import ast
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import libcst as cst
from libcst.metadata import ByteSpanPositionProvider, MetadataWrapper

# libcst's parser recurses in native code, where running out of stack ends the process.
_STACK_BYTES = 1 << 30
_MAX_BRACKETS = 200


def mask_newer_syntax(data: bytes) -> bytes:
    """The text with newer syntax masked. Raises SyntaxError when no version of Python would take it."""
    _check_brackets(data)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(_mask, data).result()
    finally:
        threading.stack_size(usual)


def _check_brackets(data: bytes) -> None:
    depth = 0
    for bracket in re.findall(rb"[][(){}]", data):
        depth = depth + 1 if bracket in b"([{" else max(depth - 1, 0)
        if depth > _MAX_BRACKETS:
            raise RecursionError


def _mask(data: bytes) -> bytes:
    try:
        module = cst.parse_module(data.decode())
    except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
        raise SyntaxError(str(error)) from None
    masker = _Masker(data)
    MetadataWrapper(module, unsafe_skip_copy=True).visit(masker)
    return bytes(masker.data)


class _Masker(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (ByteSpanPositionProvider,)

    def __init__(self, data: bytes) -> None:
        self.data = bytearray(data)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        match node := original_node:
            case cst.TypeParameters():
                self._fill(self._span(node), b"")
            case cst.TypeAlias():
                self._fill(self._span(node), b"pass")
            case cst.ExceptHandler(type=cst.Tuple(lpar=[]) as caught):
                self._fill(self._span(caught), b"E")
            case cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as caught):
                self._fill(self._span(caught), b"E")
            case cst.FormattedString() | cst.TemplatedString():
                self._string(node)

    def _span(self, node: cst.CSTNode) -> slice:
        span = self.get_metadata(ByteSpanPositionProvider, node)
        return slice(span.start, span.start + span.length)

    def _fill(self, span: slice, text: bytes) -> None:
        self.data[span] = text.ljust(span.stop - span.start)

    def _string(self, node: cst.FormattedString | cst.TemplatedString) -> None:
        whole = self._span(node)
        prefix = slice(whole.start, whole.start + len(node.start))
        self.data[prefix] = self.data[prefix].lower().replace(b"t", b"f")
        fields = [
            part
            for part in node.parts
            if isinstance(part, cst.FormattedStringExpression | cst.TemplatedStringExpression)
        ]
        quote = node.end[0].encode()
        for field in fields:
            span = self._span(field)
            requoted = (
                self.data[span]
                .replace(quote, b"'" if quote == b'"' else b'"')
                .replace(b"\r", b" ")
                .replace(b"\n", b" ")
            )
            if not _parses(b"f" + node.end.encode() + self.data[span] + node.end.encode()):
                # Keep the expression where other quotes will do, as it may hold a call.
                fits = _parses(b"f" + quote + requoted + quote)
                self.data[span] = requoted if fits else b"{_".ljust(span.stop - span.start - 1) + b"}"


def _parses(text: bytes) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True
