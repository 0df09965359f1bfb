"""The custom resources whose name shows that they have an object for each node, or for each pod."""

import re
from functools import cache
from typing import Literal

# A name must end in a record of one node or pod. Pools, classes, policies and monitors only configure many.
_RECORDS = "states|statuses|infos|metrics|reports"
_FOR_EACH_NODE = re.compile(
    rf"(?<!virtual)nodes$|node[a-z]*({_RECORDS}|topologies)$|node(features|claims|networkconfigs)$|hostendpoints$"
)
_FOR_EACH_POD = re.compile(rf"^pod[a-z]*({_RECORDS})$|(^|pod)ips$|podinfos$|endpoints$")
# These describe a group of nodes or pods, or an endpoint that is no pod's.
_SHARED = re.compile(r"(node|pod)(pool|group|set|class)|(api|dns|policy|private|service|vpc)endpoints$")


@cache
def one_for_each(plural: str) -> Literal["nodes", "pods"] | None:
    name = plural.replace("-", "")
    if _SHARED.search(name):
        return None
    return "nodes" if _FOR_EACH_NODE.search(name) else "pods" if _FOR_EACH_POD.search(name) else None
