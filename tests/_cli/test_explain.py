import pytest

from kubeheft._rules import RULES


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_by_code_or_name_and_in_the_table(repo, rule):
    text = repo.run("explain", rule.code.lower()).out
    assert text == repo.run("explain", rule.name).out
    assert text.startswith(f"{rule.code} {rule.name}\n")
    assert "```" not in text
    assert f"{rule.code}  {rule.name}" in repo.run("explain").out


def test_a_prefix_is_not_one_rule(repo):
    assert "KH401, KH402" in repo.refusal("explain", "KH4")
