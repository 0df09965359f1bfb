"""A body that is parsed later gives the tree that parsing the whole file gives."""

import pytest

from kubeheft._syntax.python import lower_body, lower_file
from kubeheft._syntax.source import Source, UnreadableSource
from kubeheft._syntax.tree import Function, walk

BODY = "".join(f"    total = add(total, {number})\n" for number in range(12))
METHOD = "    def method(self):\n" + BODY.replace("    ", "        ")
PLAIN = f"def plain(total):\n{BODY}"
# Each with the number of bodies that wait.
LAYOUTS = {
    "a function and a method": (f"{PLAIN}\n\nclass Holder:\n{METHOD}\nafter = 1\n", 2),
    "crlf": (f"{PLAIN}after = 1\n".replace("\n", "\r\n"), 1),
    "no final newline": (PLAIN.rstrip(), 1),
    "a long header": (f"@wrap\nasync def wide(\n    total: dict[str, int],\n    é='):',\n) -> None:  # why\n{BODY}", 0),
    "a header with a comment": (f"async def wide(\n    total,\n) -> None:  # why\n{BODY}", 1),
    "non-ascii": (f"{PLAIN}    return 'é日本'\nafter = 1\n", 1),
    "tabs": (PLAIN.replace("    ", "\t"), 0),
    "a comment at the margin": (f"{PLAIN}# margin\n{BODY}", 1),
    "a string at the margin": (f'{PLAIN}    return """\nmargin\n"""\n', 0),
    "a bracket at the margin": (f"{PLAIN}    return [\n1]\n", 0),
    "a line continued at the margin": (f"{PLAIN}    return 1 + \\\n2\n", 0),
    "a function inside a string": (f'template = """\n{PLAIN}"""\n', 0),
    "an import inside": (f"{PLAIN}    import kr8s\n", 0),
    "an import with no space": (f"{PLAIN}    from options import(LIMIT)\n", 0),
    "a lone carriage return": (f'{PLAIN}    """a\rb"""\nafter = 1\n', 0),
    "a global inside": (f"def plain():\n    global total\n{BODY}", 0),
    "newer syntax inside": (f'{PLAIN}    type Pair = int\n    text = f"{{\n        total}}"\n{BODY}', 1),
}


def functions(*nodes):
    for node in walk(*nodes):
        if isinstance(node, Function):
            yield node
            yield from functions(*node.body or ())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    text, expected = LAYOUTS[layout]
    source = Source("a.py", f"before = 0\n{text}".encode())
    outline = lower_file(source, whole=False)
    waiting = [function for function in functions(outline.top) if function.body is None]
    for function in waiting:
        function.body = lower_body(source, function)
    assert repr(outline) == repr(lower_file(source, whole=True))
    assert len(waiting) == expected


def test_an_error_in_a_body_is_on_its_own_line():
    source = Source("a.py", f"before = 0\nclass Holder:\n{METHOD}        total = = 1\n".encode())
    *_, method = functions(lower_file(source, whole=False).top)
    with pytest.raises(UnreadableSource, match="line 16"):
        lower_body(source, method)
