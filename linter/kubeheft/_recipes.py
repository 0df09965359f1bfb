"""The code to paste for each cure, which stands in `recipes/<library>/<cure>` and is tested against a real server."""

from functools import cache
from pathlib import Path


@cache
def recipes() -> dict[str, Path]:
    """The file of each recipe by its id, such as `client-go/page`."""
    package = Path(__file__).resolve().parent
    folder = package / "recipes" if (package / "recipes").is_dir() else package.parents[1] / "recipes"  # a checkout
    paths = (path for path in sorted(folder.glob("*/*")) if path.suffix in (".go", ".py", ".sh"))
    return {f"{path.parent.name}/{path.stem}": path for path in paths}
