import pytest

from tests._execution.shipping import go_main, listing, write


@pytest.fixture
def agent(repo):
    """A program named `agent`, which nothing runs yet."""
    write(repo, {"cmd/agent/main.go": go_main(listing("Services"))})
