"""Every guess that kubeheft makes from how code is worded, about what that code does around a request."""

import re

# The parameters of a helper that have a say in what it sends

OPTION = re.compile(r"(?i)selector|label|field|filter|opts|options|limit|resource_?version|kwargs|\bsel\b")
NAMESPACE = re.compile(r"(?i)namespace|\bns\b")

# What is done with a result

ERROR = re.compile(r"err(or|Msg)?|\w+Err|Errorf|Wrapf?")
WRITES = re.compile(
    r"(?i:_*(delete|evict|patch|drain|cordon|kill|scale|(update|create|apply|remove)\w))|Update|Create|Apply|replace_"
    r"|rmtree|unlink|RemoveAll|Popen|check_call"
)
NAMES_AN_OBJECT = re.compile(r"(?i)name$")
STORES = re.compile(r"append|add|extend|setdefault|sort")
HARMLESS = re.compile(
    r"(?i:p?print(f|ln)?|[sf]print(f|ln)?|(info|debug|warn(ing)?|error|log)(f|ln|s)?|v|format|sleep|exception)"
    r"|len|str|int|float|bool|repr|list|dict|set|tuple|sorted|sum|min|max|any|all|enumerate|zip|round|make|string"
    r"|join|split|strip|lower|upper|startswith|endswith|items|keys|values|get|to_dict|dumps|json"
    rf"|Join|Split|Contains|HasPrefix|HasSuffix|Strings?|Itoa|Get(Name|Namespace|Labels|Annotations)|{STORES.pattern}"
)
ONLY_OUTPUTS = re.compile(
    r"(?i)print|log|info|debug|warn|error|format|dump|marshal|encode|^(len|str|repr|append|write)"
)
LOGS = re.compile(r"(?i)^(print|log|info|debug)")
# For a statement that stands alone, where a wrong guess costs less.
LOGS_LOOSELY = re.compile(r"(?i)print|log|info|debug|^V$")
