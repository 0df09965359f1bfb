import pytest


def estimates(repo, *arguments):
    result = repo.run("estimate", "--format", "json", *arguments)
    assert result.status == 0
    return result.json["estimates"]


def test_one_cost_for_each_url_in_order(repo):
    urls = ["/api/v1/pods", "/api/v1/pods?limit=500&resourceVersion=0", "/api/v1/pods?fieldSelector=a=b"]
    answers = [(each["served_by"], each["limit_honoured"]) for each in estimates(repo, *urls, "--kube-version=1.30")]
    assert answers == [("etcd", None), ("cache", False), ("rejected", None)]


def test_encoding_and_metadata_shrink_the_reply(repo):
    flags = ([], ["--encoding", "protobuf"], ["--encoding", "protobuf", "--metadata-only"])
    json, protobuf, metadata = (estimates(repo, "/api/v1/pods", *each)[0]["returned_bytes"] for each in flags)
    assert json > protobuf > metadata


def test_settings_of_the_working_directory_apply(repo):
    repo.write("kubeheft.toml", 'kube-version = "1.32"\n')
    assert estimates(repo, "/api/v1/pods")[0]["kube_version"] == "1.32"


def test_text_has_a_row_for_each_run_of_versions(repo):
    rows = [line.split()[:2] for line in repo.run("estimate", "/api/v1/pods").out.splitlines()]
    assert rows[2:4] == [["1.24-1.30", "etcd"], ["1.31-1.32", "cache"]]


@pytest.mark.parametrize("command", [("estimate", "/api/v1/pods", "/api/v1/nodes"), ("check",), ("cost",)])
def test_a_release_newer_than_the_table_is_named_once(repo, command):
    repo.write("a.py", "from kubernetes import client\nclient.CoreV1Api().list_node()\n")
    newer, newest = (repo.run(*command, "--format", "json", "--kube-version", each) for each in ("1.40", "1.38"))
    assert newer.err == "warning: this kubeheft knows Kubernetes up to 1.38, and prices 1.40 as 1.38\n"
    assert (newer.out.replace("1.40", "1.38"), "") == (newest.out, newest.err)


def test_a_bad_url_prints_no_partial_answer(repo):
    assert "'/healthz'" in repo.refusal("estimate", "/healthz")
    result = repo.run("estimate", "/healthz", "/api/v1/pods")
    assert (result.status, "'/healthz'" in result.err, "2.0 GB" in result.out) == (2, True, True)


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_piped_urls_each_get_an_answer(repo, arguments):
    result = repo.run("estimate", *arguments, "--format", "json", stdin='\ufeff/healthz\r\n\r\n"/api/v1/nodes"\r\n')
    unpriced, priced = result.json["estimates"]
    assert (result.status, unpriced["url"], priced["url"]) == (0, "/healthz", "/api/v1/nodes")
    assert (unpriced["returned_bytes"], priced["error"], unpriced.keys()) == (None, None, priced.keys())
    assert "holds no URL" in repo.refusal("estimate", *arguments)
