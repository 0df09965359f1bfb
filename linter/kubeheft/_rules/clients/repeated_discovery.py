from collections.abc import Iterator

from kubeheft._load.rates import is_sure
from kubeheft._load.severity import harm_of_needless
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import for_each, most_frequent, trail, when

_SUGGESTION = Suggestion(
    "ask once and keep the answer, and ask again only when a kind is missing or after some minutes",
    saving="no discovery in most rounds",
    changes="A kind that is installed later is then seen later.",
)


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    for request, priced in facts.live("discovery"):
        clock = most_frequent(filter(is_sure, request.repeats), "timer", "reconcile", "event", "request")
        if clock and (rate := priced.rate()).a_minute.expected >= 1:
            asked = "the kinds of an API group" if request.is_of_one_group else "all its API groups"
            message = f"The server is asked for {asked} {when(clock)}{for_each([clock], facts.target)}"
            weight, harm = priced.weight(rate), harm_of_needless(rate)
            yield RULE.finding(
                request.place, message, [_SUGGESTION], priced=priced, weight=weight, harm=harm, via=trail(clock)
            )


RULE: Rule = Rule(
    code="KH405",
    name="repeated-discovery",
    summary="API discovery is repeated on a timer or in a handler.",
    explanation="""\
The set of APIs changes only when something is installed. From 1.27 a recent client gets it in two replies. Before that,
or with an older client, it takes one request for each version of each group, which is about 50 in a cluster with 100
custom resources. A cached discovery client is not reported.""",
    examples=(
        Example(
            "go",
            """
func Report(cs kubernetes.Interface) {
    for range time.Tick(5 * time.Second) {
        groups, err := cs.Discovery().ServerGroups()
        log.Print(groups, err)
    }
}
""",
            {
                """\
    for range time.Tick(5 * time.Second) {
        groups, err := cs.Discovery().ServerGroups()
""": """\
    groups, err := cs.Discovery().ServerGroups()
    for range time.Tick(5 * time.Second) {
"""
            },
        ),
        Example(
            "python",
            """
def report():
    api = client.ApisApi()
    while True:
        groups = api.get_api_versions()
        print(groups)
        time.sleep(5)
""",
            {
                "    while True:\n        groups = api.get_api_versions()\n": """\
    groups = api.get_api_versions()
    while True:
"""
            },
        ),
    ),
    references=("https://github.com/kubernetes/enhancements/issues/3352",),
    check=check,
    precedence=10,
)
