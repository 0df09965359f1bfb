"""The mark for a part of a string that is only known at run time, as in "spec.nodeName={?}"."""

HOLE = "{?}"
