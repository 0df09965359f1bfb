import pytest

from kubeheft._facts import Resource
from kubeheft._server import estimate, load_target, parse_url
from kubeheft._server.resources import family_of, resource_of
from kubeheft._server.shapes import Shape, measure_shape, specimens, usual_shape

BODY = {
    "metadata": {"managedFields": [{"fieldsV1": {"f:spec": {"f:a": {}}}}]},
    "spec": {"containers": [{"name": "a"}, {"name": "b"}], "empty": {}},
    "data": {"key": "value"},
}


@pytest.mark.parametrize(
    ("plural", "maps", "values"), [("widgets", 9, 16), ("pods", 7, 14), ("controllerrevisions", 6, 13)]
)
def test_only_what_the_server_decodes_is_counted(plural, maps, values):
    assert measure_shape(Resource(plural), BODY) == Shape(54, 36, maps, 2, values, containers=2)


def test_each_built_in_kind_of_the_presets_has_a_shape_of_its_own():
    built_in = {key for key in load_target().cluster.collections if family_of(resource_of(key)) == "built-in"}
    assert built_in <= specimens().keys()


def test_a_larger_pod_has_more_parts_and_a_larger_secret_longer_values():
    pod, secret = (Resource(plural) for plural in ("pods", "secrets"))
    assert usual_shape(pod, 40_000).maps > 3 * usual_shape(pod, 10_000).maps
    assert usual_shape(secret, 1_000_000) == usual_shape(secret, 1_000)


def test_the_share_of_metadata_follows_the_kind():
    def share(plural):
        whole, cut = (estimate(parse_url(f"/api/v1/{plural}", "json", only), load_target()) for only in (False, True))
        return cut.worst.returned_bytes / whole.worst.returned_bytes

    assert share("secrets") < 0.05 < share("nodes") < 0.25 < 0.4 < share("pods")
