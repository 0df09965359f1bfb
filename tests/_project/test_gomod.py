import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubeheft._project.gomod import Requirement, parse_go_mod
from kubeheft._project.workspace import Workspace
from tests.samples import SAVINGS

GO_MOD = """module "example.com/app" // café

require(
\tk8s.io/client-go v12.0.0+incompatible
\tk8s.io/api v0.30.0// indirect
\t// k8s.io/apiserver v0.30.0
\texample.com/lib v0.0.0
)
exclude (
\tk8s.io/api v0.1.0
)
replace (
\tk8s.io/client-go => k8s.io/client-go v0.33.1
\tk8s.io/api v0.29.0 => k8s.io/api v0.20.0
)
replace example.com/lib => "../my lib"
"""


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_requirements_after_replacement(tmp_path, save):
    (tmp_path / "go.mod").write_bytes(save(GO_MOD))
    go_mod = Workspace().go_mod(str(tmp_path / "go.mod"))
    assert go_mod.module == "example.com/app"
    assert go_mod.requires == {
        "k8s.io/client-go": Requirement("v0.33.1", 13),
        "k8s.io/api": Requirement("v0.30.0", 5),
        "example.com/lib": Requirement("v0.0.0", 7),
    }
    assert go_mod.local_replaces == {"example.com/lib": str(tmp_path.parent / "my lib")}


def test_a_replacement_of_the_required_version_beats_a_general_one():
    text = "require a v1.0.0\nreplace a v1.0.0 => a v3.0.0\nreplace a => a v2.0.0\n"
    assert parse_go_mod(text, "/go.mod").requires["a"].version == "v3.0.0"


WORDS = ["module", "require", "replace", "(", ")", "=>", "a", "v1.0.0", "./x", '"', '""', "`", "//", "\n", " ", "\0"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=40), st.sampled_from(["", " "]))
def test_any_text_parses_to_lines_that_exist(words, gap):
    text = gap.join(words)
    for requirement in parse_go_mod(text, "/go.mod").requires.values():
        assert requirement.version in text.split("\n")[requirement.line - 1]
