import pytest

from kubeheft._facts import Resource
from kubeheft._server import estimate, load_target, parse_url

FOR_EACH_NODE = (
    "cninodes sriovnetworknodestates nodefeatures caliconodestatuses nodenetworkstates noderesourcetopologies"
    " nodeclaims hostendpoints"
)
FOR_EACH_POD = "ips podinfos workloadendpoints spiderendpoints"
NEITHER = (
    "eniconfigs nodepools ec2nodeclasses nodefeaturerules sriovnetworknodepolicies nodegroupstates virtualnodes"
    " podmonitors podchaos podgroups constraintpodstatuses dnsendpoints vpcendpoints egressips memberships widgets"
)


@pytest.mark.parametrize(("plurals", "count"), [(FOR_EACH_NODE, 200), (FOR_EACH_POD, 5_000), (NEITHER, 50)])
def test_a_name_can_show_how_many_there_are(plurals, count):
    target = load_target(nodes=200)
    for plural in plurals.split():
        query = parse_url(f"/apis/example.com/v1/{plural}")
        assert estimate(query, target).worst.objects_returned == count, plural
        assert target.cluster.is_assumed(query.resource)
        assert target.cluster.is_guess(query.resource)


def test_it_follows_a_profile_whose_own_entry_wins(tmp_path):
    (tmp_path / "c.toml").write_text(
        'resources."podinfos.a.io".json_bytes = 300\n'
        'resources."nodefeatures.a.io" = { count = 3, json_bytes = 900 }\n'
        "resources.pods.count = 70\n"
        "nodes = 7\n"
    )
    cluster = load_target(cluster="c.toml", base=tmp_path).cluster
    counts = [cluster.collection(Resource(name)).count for name in ("cninodes", "ips", "podinfos", "nodefeatures")]
    assert counts == [7, 70, 70, 3]
    assert not cluster.is_guess(Resource("nodefeatures"))
