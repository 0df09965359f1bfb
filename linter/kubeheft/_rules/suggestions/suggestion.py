"""One thing that a user could do about a finding."""

from msgspec import Struct

from kubeheft._facts import Informer, Library, Request
from kubeheft._recipes import recipes


class Suggestion(Struct, frozen=True):
    step: str  # in the imperative, with no full stop
    # The recipe that shows it in a library. One with neither is a plain correction, which needs no code to copy.
    name: str = ""
    library: Library | None = None
    after: Request | Informer | None = None  # what is sent once it is taken, so that it can be priced and checked
    saving: str = ""  # for one that has no price
    needs: str = ""  # completes "It needs ..."
    changes: str = ""  # whole sentences
    condition: str = ""  # completes "If ...", for a step that changes what the program gets
    is_partial: bool = False  # it saves a good deal, but the finding stands

    @property
    def recipe(self) -> str | None:
        return f"{self.library.recipes or self.library.name}/{self.name}" if self.library else None

    @property
    def is_tested(self) -> bool:
        return self.recipe is None or self.recipe in recipes()
