"""The rules as Markdown. `python -m kubeheft._rules.reference > docs/rules.md` writes the manual's page."""

from shlex import quote

from kubeheft._facts import MANY_DOUBTS
from kubeheft._rules import RULES, Rule, Thresholds
from kubeheft._rules.example import Example
from kubeheft._rules.faults import LARGE_IN_A_CLUSTER, LARGE_IN_A_NAMESPACE
from kubeheft._rules.weight import ITEMS, ONE_ROUND_IN, REPLY_SHARE, RUNS_A_MINUTE
from kubeheft._server import format_bytes

_LANGUAGES = {"go": "Go", "python": "Python"}


def describe(rule: Rule) -> str:
    parts = [f"## {rule.code} {rule.name}", rule.summary]
    if not rule.default:
        parts.append(f"Off unless selected by its code or name: `--select {rule.code}`.")
    parts += [rule.explanation, *map(_example, rule.examples)]
    parts += ["References:", "\n".join(f"- <{url}>" for url in rule.references)]
    return "\n\n".join(parts) + "\n"


def manual() -> str:
    rows = (f"| [{rule.code}](#{rule.code.lower()}-{rule.name}) | {rule.name} | {rule.summary} |" for rule in RULES)
    head = "# Rules\n\n<!-- Generated: python -m kubeheft._rules.reference > docs/rules.md -->\n"
    table = "\n".join(["| Code | Name | Fires when |", "|---|---|---|", *rows, ""])
    return "\n".join([head, table, _severity(), *map(describe, RULES)])


def _example(example: Example) -> str:
    flags = [("--kube-version", example.kube_version), ("--etcd-version", example.etcd_version)]
    flags.append(("--apiserver-memory", example.apiserver_memory))
    given = "".join(f", with `{flag} {quote(value)}`" for flag, value in flags if value)
    language = example.language
    if example.manifest:
        return (
            f"Reported{given}, for this program and manifest:\n\n```{language}\n{example.bad}```\n\n"
            f"```yaml\n{example.manifest}```\n\nInstead:\n\n```yaml\n{example.good_manifest}```"
        )
    return (
        f"Reported in {_LANGUAGES[language]}{given}:\n\n```{language}\n{example.bad}```\n\n"
        f"Instead:\n\n```{language}\n{example.good}```"
    )


def _severity() -> str:
    default = Thresholds()
    warning, error = format_bytes(default.warning), format_bytes(default.error)
    large, heavy = (format_bytes(default.warning * share) for share in (LARGE_IN_A_CLUSTER, LARGE_IN_A_NAMESPACE))
    return f"""\
## Severity

A finding is a **warning** from a weight of {warning} and an **error** from {error}. Below that it is a note, which does
not fail a run. Both thresholds can be [configured](configuration.md). The weight is taken on the dearest target
version, is multiplied by the [replicas that send it together](programs.md#when-replicas-count), and is the largest of:

| Figure | Counts for |
|---|---|
| bytes held by kube-apiserver | every request |
| bytes read from etcd | a request that is not paged |
| 1/{REPLY_SHARE} of one reply | a list, as the client holds even a streamed reply whole |
| the whole collection | an informer that is too wide or doubled (KH302 to KH304), and a watch that replays it |
| bytes read or returned, times the repeats | the rules about repetition, and KH105, KH106 and KH109 |

- Repeats are counted over a minute where the period is known. Otherwise a loop is taken to have {ITEMS} items, a
  handler to run {RUNS_A_MINUTE} times and a timer once. Repeats alone never make a paged list an error.
- Tests that cannot be decided may stand between a timer or handler and the call. An early return counts as one doubt,
  and a branch as two. From {MANY_DOUBTS} doubts the call is taken to be sent in one round of {ONE_ROUND_IN}.
  Plain calls make no difference, however many there are.
- Code that is off as shipped gets a note at most, which names the setting.
- A resource that the code does not show is priced as a typical custom resource, and an unknown scope as one namespace.
  The message names each such [guess](cost-model.md#pricing-code).
- A reply is large enough for KH104 from {large} across the cluster, or {heavy} in one namespace. A kind is heavy enough
  for KH303 from {heavy}. These scale with the warning threshold.
- Faults of correctness (KH106, KH107, KH305), tight retries (KH203) and the rules about clients do not go by size
  alone. Each says how it is graded.

## With no version given

kubeheft then targets every release from 1.24, or those that the `kubeVersion` of the project's Helm charts allows. The
code, message and advice of a finding are those of the releases that a vendor still supports, from 1.32 on. Listing all
pods is therefore KH104, although on 1.30 it is KH101.

Whichever rule reports a list that sets no resourceVersion, the message says so and names the releases on which the list
then reads etcd: 1.24 to 1.30. Later releases read etcd too if it is older than 3.4.31 or 3.5.13, which you can state
with `--etcd-version`.

A fault that exists, or is much more severe, only on older releases is reported one step milder than it is there, and
names those releases. It is a warning at most. Give `--kube-version` to have it judged in full.

## One finding for a call

Where several selected rules match one call, the gravest is reported, and among equals the one whose cure settles the
others: a list in a loop is KH201 before it is KH103. KH301 and KH402 may stand beside another finding.
A note is left out when it has no [cure](advice.md). `kubeheft cost` still lists that request.

A call that several callers or programs send in different ways is judged for each. An option that kubeheft cannot
follow, or that some branch sets properly, raises no finding. Neither does a read that may be served by a local
cache.
"""


if __name__ == "__main__":
    print(manual(), end="")
