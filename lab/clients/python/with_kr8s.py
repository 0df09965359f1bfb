"""kr8s, which always pages."""

import kr8s
from kr8s.objects import Secret

list(kr8s.get("pods", namespace=kr8s.ALL, field_selector="status.phase=Running"))
list(Secret.list(namespace="ns-01", label_selector="team=platform"))
