"""Every guess that kubeheft makes from how code is worded, about what that code does around a request."""

import re

# Waiting

WAITS = re.compile(r"(?i)sleep|back_?off|wait|delay|pause|throttle|^accept$|^acquire$")
SLEEPS = ("Sleep", "sleep", "wait")  # and takes how long as its first argument
QUEUE = re.compile(r"(?i)queue")
WORKS_OFF_A_QUEUE = re.compile(r"^processNext")

# Loops, and the ways out of them

PAGING = re.compile(r"""Continue\b|_continue\b|continue_|["']continue["']|(?i:continue_?token)""")
STOP_OR_ERROR = re.compile(r"(?i)stop|shut|quit|cancel|closed|\.done\(|\bdone\b|exit|\berr\w* != nil|\.Err\(\)|!ok\b")
ERROR = re.compile(r"err(or|Msg)?|\w+Err|Errorf|Wrapf?")
RETURNS_ERROR = re.compile(r"^return\b.*\b(fmt\.Errorf|errors\.\w+)\(")
BOUNDED = re.compile(r"(?i)timeout|deadline|attempt|retr(y|ies)|\.Done\(\)|\.Err\(\)|err == nil")
INFINITY = re.compile(r"""(float\()?["']inf(inity)?["']\)?|math\.(inf|Inf\(1\)|MaxInt\d*)|sys\.maxsize""")
TIME_LIMIT = re.compile(r"(?i)timeout|deadline")
STREAMS = {"stream", "watch", "Watch", "ResultChan", "async_watch"}
# Failures that are no reason to wait: the server has taken its time already, or asks for a fresh start.
HARMLESS_FAILURE = re.compile(
    r"410|Gone|GONE|Expired|Compacted|Timeout|StopIteration|Cancel|KeyboardInterrupt|KeyError|JSON"
)
# A dependency's function that tells someone of a failure, and returns at once.
REPORTS = re.compile(r"(?i)print|log|error|exception|warn|debug|trace|metric|stats|sentry|zap|echo|kubernetes|k8s")
# A block yields, loops, or awaits a task or a call with such a name.
LASTS_UNTIL_SHUTDOWN = (
    rb"(?m)\b(yield|while|async for)\b|\bawait [\w.]+\s*(#|$)"
    rb"|\bawait .*(?<![a-z])(run|serve|main|forever|loop|listen|consume|wait|sleep|gather|join|Future)(?![a-z])\w*\("
)

# Work that is done once, or on an occasion

RUNS_ONCE = {"Do", "OnceFunc", "OnceValue", "OnceValues"}
REMEMBERS = re.compile(r"(?i)cache|memo")
READS_CLOCK = re.compile(r"time\.(Since|Until|Now|time|monotonic)\(|datetime\.(utc)?now\(")
LOOKS_UP = {"Load", "Get", "get", "getattr", "hasattr"}
HAS_SYNCED = re.compile(r"(?i)synced$")
MISSED = re.compile(r"IsNotFound\(|\berr\w* != nil|== nil$|is None$")
FOUND = re.compile(r"ok|exists?|found|err\w* == nil")
SIGNAL = re.compile(
    r"\bSIG(USR[12]|HUP|QUIT|INFO|TERM|INT)\b|<-\s*[\w.]*(?i:sig(nal)?s?_?(ch|chan|c)?|(hup|reload|config)\w*)$"
)
SIGNAL_CHANNEL = re.compile(r"(?i)sig(nal|usr\d|hup)?s?_?(ch|chan|c)?|hup\w*")
COMPARES = {"DeepEqual", "Equal", "Equals"}
HOLDS_A_LOCK = re.compile(r"(?i)(try_?)?acquired?(_?(lock|lease))?|is_?leader|is_?leading|holding")

# The parameters of a helper that have a say in what it sends

OPTION = re.compile(r"(?i)selector|label|field|filter|opts|options|limit|resource_?version|kwargs|\bsel\b")
NAMESPACE = re.compile(r"(?i)namespace|\bns\b")

# What is done with a result

READS_CONTINUE_TOKEN = re.compile(
    r"""Continue\b|_continue\b|["']continue["']|RemainingItemCount|remaining_?[iI]tem_?[cC]ount"""
)
WRITES = re.compile(
    r"(?i:_*(delete|evict|patch|drain|cordon|kill|scale|(update|create|apply|remove)\w))|Update|Create|Apply|replace_"
    r"|rmtree|unlink|RemoveAll|Popen|check_call"
)
NAMES_AN_OBJECT = re.compile(r"(?i)name(\(\))?$")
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
