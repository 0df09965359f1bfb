"""What an editor offers to do about a finding: fix it, or suppress it."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from kubeheft._facts import whole_line
from kubeheft._findings import Finding, Fix
from kubeheft._fix import TextEdit, edits_of
from kubeheft._lsp.diagnostics import diagnostic, findings_in
from kubeheft._lsp.documents import Document
from kubeheft._report.words import weight
from kubeheft._run.check import Outcome
from kubeheft._run.open_files import holds_comment

FIX_ALL = "source.fixAll.kubeheft"


def code_actions(
    document: Document, outcome: Outcome, asked: types.CodeActionParams, takes_versions: bool
) -> list[types.CodeAction]:
    """With `takes_versions`, an edit names the version of the text that it is for, so it cannot spoil a later one."""

    def action(
        title: str, kind: str, edits: Sequence[TextEdit], about: Sequence[Finding], edited: Document = document
    ) -> types.CodeAction:
        changes, (uri, version, _) = [_in_editor(edited, each) for each in edits], edited.buffer
        versioned = types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, version), changes)
        edit = types.WorkspaceEdit(None, [versioned]) if takes_versions else types.WorkspaceEdit({uri: changes})
        return types.CodeAction(title, kind, [diagnostic(document, each) for each in about], edit=edit)

    def is_wanted(kind: str) -> bool:
        return any(f"{kind}.".startswith(f"{each}.") for each in only)

    only = [
        each.value if isinstance(each, types.CodeActionKind) else each for each in asked.context.only or ["quickfix"]
    ]
    findings, actions = findings_in(document, outcome), []
    near = (each for each in findings if asked.range.start.line < each.place.line <= asked.range.end.line + 1)
    for finding in near if is_wanted("quickfix") else ():
        for fix in _fixes(document, finding):
            edited = document.other(fix.place.path)
            if not edited.is_half_typed and (edits := edits_of([fix], edited.buffer.text)):
                warning = (
                    "" if fix.safe else " (unsafe)" if fix.reshapes else " (unsafe: it changes how fresh the read is)"
                )
                actions.append(action(f"{finding.code}: {fix.title}{warning}", "quickfix", edits, [finding], edited))
                actions[-1].is_preferred = fix.safe
        if comment := _suppression(document, finding):
            actions.append(action(f"{finding.code}: suppress it here, with a reason", "quickfix", [comment], [finding]))
    safe = {fix: finding for finding in findings for fix in _fixes(document, finding) if fix.safe}
    if is_wanted(FIX_ALL) and (edits := edits_of(list(safe), document.buffer.text)):
        actions.append(action("Apply kubeheft's safe fixes", FIX_ALL, edits, list(safe.values())))
    return actions


def _fixes(document: Document, finding: Finding) -> Iterator[Fix]:
    fixes = (finding.fix, finding.fix.if_unsafe) if finding.fix else ()
    # A manager is seldom built in the file that reads through it.
    return (fix for fix in fixes if fix and (fix.place.path == document.path or fix.action == "uncache"))


def _suppression(document: Document, finding: Finding) -> TextEdit | None:
    """A comment above the call, or else beside it. It records the price, for the user to add the why."""
    place, path = finding.place, document.path
    # A file of values bears on a finding as a whole, and has no line for a comment to speak of.
    is_on_values = finding.about and place == whole_line(path, 1) and place not in finding.causes
    if path.endswith(".json") or is_on_values:
        return None
    price = f": {weight(finding.cost)}" if finding.cost else ""
    comment = f"{'//' if path.endswith('.go') else '#'} kubeheft: ignore[{finding.code}] its cost is accepted{price}"
    lines = document.buffer.text.splitlines(keepends=True)
    newline = "\r\n" if lines[0].endswith(b"\r\n") else "\n"
    first = document.lines[place.first_line - 1]
    offers = [TextEdit(place.first_line, 1, place.first_line, 1, first[: -len(first.lstrip())] + comment + newline)]
    for line in dict.fromkeys((place.line, place.last_line)):
        end = len(document.lines[line - 1]) + 1
        offers.append(TextEdit(line, end, line, end, f"  {comment}" if path.endswith(".py") else f" {comment}"))
    return next((each for each in offers if holds_comment(path, _applied(each, lines), each.line, comment)), None)


def _applied(edit: TextEdit, lines: Sequence[bytes]) -> bytes:
    """The text with an insertion at the start or the end of a line."""
    line, added = lines[edit.line - 1], edit.text.encode()
    changed = added + line if edit.column == 1 else line.rstrip(b"\r\n") + added + b"\n"
    return b"".join([*lines[: edit.line - 1], changed, *lines[edit.line :]])


def _in_editor(document: Document, edit: TextEdit) -> types.TextEdit:
    start, end = document.position(edit.line, edit.column), document.position(edit.end_line, edit.end_column)
    return types.TextEdit(types.Range(start, end), edit.text)
