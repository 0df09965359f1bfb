import os
import tomllib
from pathlib import Path

import pytest

from kubeheft._errors import InputError
from kubeheft._facts import Resource
from kubeheft._server import ResourceSize, estimate, load_target, parse_url

PROFILE = """kube_version = "v1.31.4-gke.1"  # Zürich
nodes = 10
[resources.pods]
count = 300
json_bytes = 8000
[resources.deployments]
count = 5
[resources."widgets.example.com"]
stored_bytes = 700
selectable_fields = [".spec.colour"]
"""


def target(tmp_path, content, version=None):
    (tmp_path / "c.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_target(version, None, "c.toml", tmp_path)


def test_what_is_left_out_comes_from_the_default_preset(tmp_path):
    cluster = target(tmp_path, PROFILE).cluster
    assert (cluster.nodes, cluster.namespaces, cluster.collection(Resource("nodes")).count) == (10, 200, 10)
    assert cluster.collection(Resource("pods")) == ResourceSize(300, 8000, 4000)
    assert cluster.collection(Resource("deployments", "apps")).count == 5
    assert cluster.collection(Resource("widgets")) == ResourceSize(1000, 700, 700, ("spec.colour",))


def test_a_rate_of_change_is_kept_as_it_is_written(tmp_path):
    rates = "resources.pods.changes_per_hour = 0.25\nresources.nodes.changes_per_hour = 0"
    collections = target(tmp_path, rates).cluster.collections
    assert [collections[key].changes_per_hour for key in ("pods", "nodes", "services")] == [0.25, 0, None]
    assert collections["pods"].count == 100_000


def test_a_profile_of_schema_1_opens_as_it_was_written():
    path = Path(__file__).with_name("profile-schema-1.toml")  # from a real server, by a release that wrote schema 1
    written, loaded = tomllib.loads(path.read_text()), load_target(cluster=str(path))
    assert (written["schema"], loaded.versions, loaded.cluster.nodes) == (1, ("1.34",), 12)
    for key, entry in written["resources"].items():
        assert {name: getattr(loaded.cluster.collections[key], name) for name in entry} == entry
    pods = estimate(parse_url("/api/v1/pods", metadata_only=True), loaded).worst
    assert pods.returned_bytes == pytest.approx(120 * 5682, rel=0.05)  # as that server sent it


def test_a_shape_changes_the_cost_of_objects_of_one_size(tmp_path):
    def cost(shape, **options):
        profile = f'resources."widgets.a.io" = {{ count = 100, json_bytes = 8000, shape = {{ {shape} }} }}'
        return estimate(parse_url("/apis/a.io/v1/widgets", **options), target(tmp_path, profile)).worst

    nested, usual, flat = (cost(shape) for shape in ("maps = 300, values = 700", "", "maps = 5, values = 30"))
    assert nested.returned_bytes == flat.returned_bytes
    assert nested.memory_bytes.expected > 1.5 * usual.memory_bytes.expected > 2 * flat.memory_bytes.expected
    assert cost("metadata_bytes = 3000", metadata_only=True).returned_bytes == 300_000


def test_its_version_is_the_default_target(tmp_path):
    assert target(tmp_path, PROFILE).versions == ("1.31",)
    assert target(tmp_path, PROFILE, "1.25").versions == ("1.25",)


def test_declared_fields_are_selectable_from_1_31(tmp_path):
    query = parse_url("/apis/example.com/v1/widgets?fieldSelector=spec.colour=red")
    assert estimate(query, target(tmp_path, PROFILE, "1.30-1.31")).versions_served_by("rejected") == ("1.30",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    assert target(tmp_path, PROFILE.replace("\n", "\r\n").rstrip().encode(encoding)) == target(tmp_path, PROFILE)


def test_latin_1_in_a_comment(tmp_path):
    assert target(tmp_path, PROFILE.encode("latin-1")) == target(tmp_path, PROFILE)


def test_an_empty_cluster_can_be_priced(tmp_path):
    empty = target(tmp_path, "nodes = 0\nnamespaces = 0\nresources.pods.count = 0")
    assert (
        estimate(parse_url("/api/v1/namespaces/a/pods?fieldSelector=spec.nodeName=a&limit=1"), empty).worst.weight == 0
    )


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "is empty"),
        ("nodes =", "not valid TOML"),
        (b"\xff\x00\x01", "not valid TOML"),
        (b"\xff\xfe\x01", "not valid TOML"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        ("schema = 3", "not one this kubeheft reads"),
        ("node = 3", "did you mean 'nodes'"),
        ("nodes = -1", "nodes must be a number"),
        ("nodes = true", "nodes must be a number"),
        ("nodes = nan", "nodes must be a number"),
        ("kube_version = 1.30", "in quotes"),
        ('kube_version = "new"', "cannot read Kubernetes version"),
        ("resources = 3", "must be a table"),
        ("resources.pods = 3", "must be a table"),
        ("resources.podz.count = 3", "did you mean 'pods'"),
        ("resources.pods.size = 3", "unknown key 'resources.pods.size'"),
        ("resources.pods.count = 'three'", "resources.pods.count must be a number"),
        ("resources.pods.changes_per_hour = -0.5", "resources.pods.changes_per_hour must be a number"),
        ("resources.pods.changes_per_hour = inf", "resources.pods.changes_per_hour must be a number"),
        ("resources.pods.changes_per_hour = '4/h'", "resources.pods.changes_per_hour must be a number"),
        ("resources.pods.change_per_hour = 4", "did you mean 'changes_per_hour'"),
        ("resources.pods.shape = 3", "resources.pods.shape must be a table"),
        ("resources.pods.shape.map = 3", "did you mean 'maps'"),
        ("resources.pods.shape.maps = -3", "resources.pods.shape.maps must be a number"),
        ("[resources.widgets.example.com]\ncount = 1", "needs quotes"),
        ("resources.pods.count = 1\nresources.pod.count = 2", "given twice"),
    ],
)
def test_a_bad_profile_gets_one_line(tmp_path, content, problem):
    with pytest.raises(InputError, match=f"^c.toml: .*{problem}.*$"):
        target(tmp_path, content)


def test_what_is_not_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, problem in (("pipe", "regular file"), (".", "regular file"), ("lage", "neither a preset")):
        with pytest.raises(InputError, match=problem):
            load_target(cluster=name, base=tmp_path)
