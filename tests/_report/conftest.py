import pytest

from tests.samples import python

ODD_NAME = "a,b: 100% [x](y) `@team` <b>|\x1b[2J\n::error::é.py"


@pytest.fixture
def odd_text(repo):
    """A finding whose file name and source line are full of what each format treats as markup."""
    repo.write(ODD_NAME, python('api.list_pod_for_all_namespaces(label_selector="a=\x1b[31m\u202e{0}")'))
    return ODD_NAME
