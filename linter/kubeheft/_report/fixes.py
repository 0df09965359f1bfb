"""The edits of a fix, for the formats that carry them."""

from typing import TYPE_CHECKING

from kubeheft._findings import Fix

if TYPE_CHECKING:
    from kubeheft._fix import TextEdit
    from kubeheft._run.survey import Survey


def edits_in(survey: "Survey", fix: Fix) -> list["TextEdit"]:
    """What `--fix` would change. That is nothing in a file that was not checked."""
    from kubeheft._fix import edits_of

    path = fix.place.path
    return edits_of([fix], survey.workspace.source(path) or b"") if path in survey.asked else []
