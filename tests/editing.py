"""Random edits to a project, of the kinds that people make, and some that break a file."""

import re

_WORD = re.compile(r'"[^"\\\n]*"|\b\w+\b')
_WORKLOADS = ("DaemonSet", "Deployment", "StatefulSet")


def edit_something(random, files, removed):
    """Changes, adds or deletes one of the files. `removed` holds the text of those that may come back."""
    present = [path for path in files if path not in removed]
    path = random.choice(present)
    match random.choices(["edit", "delete", "restore"], [30, len(present) > 3, 4 * bool(removed)])[0]:
        case "delete":
            removed[path] = path.read_text()
            path.unlink()
        case "restore":
            path = random.choice(sorted(removed))
            path.write_text(removed.pop(path))
        case _:
            donor = random.choice([each for each in present if each.suffix == path.suffix])
            path.write_text(edited(random, path.read_text(), donor.read_text(), path.suffix))
    return path


def edited(random, text, donor, suffix):
    lines = text.splitlines(keepends=True) or ["\n"]
    simple = [at for at, line in enumerate(lines) if _is_simple(line)] or [0]
    at, anywhere = random.choice(simple), random.randrange(len(lines))
    indent = re.match(r"[ \t]*", lines[at])[0]
    borrowed = [line.lstrip() for line in donor.splitlines(keepends=True) if _is_simple(line)] or ["\n"]
    match random.choice(
        ["comment", "blank", "copy", "borrow", "borrow", "drop", "word", "word", "word", "wrap", "any"]
    ):
        case "comment":
            lines.insert(anywhere, f"{'//' if suffix == '.go' else '#'} été {random.choice(borrowed)}")
        case "blank":
            lines.insert(anywhere, "\n")
        case "copy":
            lines.insert(at, lines[at])
        case "borrow":
            lines.insert(at + 1, indent + random.choice(borrowed))
        case "drop":
            del lines[at]
        case "wrap" if suffix == ".go":
            lines[at] = f"{indent}for {{\n{lines[at]}{indent}}}\n"
        case "wrap" if suffix == ".py":
            lines[at] = f"{indent}while True:\n    {lines[at]}"
        case "wrap":
            return re.sub("|".join(_WORKLOADS), random.choice(_WORKLOADS), text)
        case "word":
            lines[at] = _with_another_word(random, lines[at], donor)
        case _:
            lines[anywhere] = _with_another_word(random, lines[anywhere], donor)
    return "".join(lines)


def _is_simple(line):
    """Whether it seems to be a whole statement inside a function."""
    is_balanced = all(line.count(opening) == line.count(closing) for opening, closing in ("()", "{}", "[]"))
    return line[0] in " \t" and is_balanced and bool(re.search(r'[\w)}"]\s*$', line))


def _with_another_word(random, line, donor):
    if not (words := list(_WORD.finditer(line))):
        return line
    old = random.choice(words)
    alike = [word for word in _WORD.findall(donor) if word.startswith('"') == old[0].startswith('"')]
    return line[: old.start()] + random.choice([*alike, '""']) + line[old.end() :]
