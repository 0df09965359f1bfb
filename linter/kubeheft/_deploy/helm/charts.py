"""A Helm chart's default values and named templates."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from kubeheft._deploy.budget import Budget
from kubeheft._deploy.helm.blocks import Part, parse_template
from kubeheft._deploy.helm.expressions import Open, merge
from kubeheft._deploy.helm.filling import definitions_in, fill
from kubeheft._deploy.manifests.documents import MappedText, text_at


class Chart:
    def __init__(
        self,
        folder: str,
        paths: Sequence[str],
        content_of: Callable[[str], str],
        data_of: Callable[[str], Any],
        parent: "Chart | None",
        budget: Budget,
    ) -> None:
        """Sets up the chart in `folder`.

        `paths` are all the project's manifests, of which the two functions give the text and the data.
        """
        self._folder = folder
        self._templates = [path for path in paths if path.startswith(f"{folder}/templates/")]
        self._content_of = content_of
        self._data_of = data_of
        self._parent = parent
        self._budget = budget
        helpers = (path for path in self._templates if path.rpartition("/")[2].startswith("_"))
        # The files that have a say in all of its templates.
        self.inputs: list[str] = [
            f"{folder}/Chart.yaml",
            f"{folder}/values.yaml",
            *helpers,
            *(parent.inputs if parent else ()),
        ]

    def fill(self, path: str) -> MappedText:
        return fill(parse_template(path, self._content_of(path)), self._dot, self._definitions, self._budget)

    @cached_property
    def _dot(self) -> Open:
        about, values = (self._data_of(f"{self._folder}/{name}.yaml") for name in ("Chart", "values"))
        name = text_at(about, "name")
        # With no values in sight, they are unknown rather than empty.
        values = values if isinstance(values, dict) else Open()
        if self._parent:
            given = self._parent._dot["Values"]
            values = merge({"global": given["global"]} if "global" in given else {}, given.get(name), values)
        return Open(
            Values=values,
            Chart=Open(Name=name, Version=text_at(about, "version"), AppVersion=text_at(about, "appVersion")),
            Release=Open(Name=name),
        )

    @cached_property
    def _definitions(self) -> dict[str, list[Part]]:
        holders = ((path, content) for path in self._templates if "define" in (content := self._content_of(path)))
        return {name: body for path, content in holders for name, body in definitions_in(parse_template(path, content))}
