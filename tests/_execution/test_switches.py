"""Parts of a program that a setting turns on, and whether that setting can be read."""

import pytest

from tests._execution.shipping import CLIENT, cost, go_file, go_main, listing, workload, write
from tests._execution.test_walk import NODES, POLL, sent, ship, ship_script

DECODED = 'type Config struct { Scan bool `json:"scan"` }\nfunc load() (c Config) { decode(&c); return c }'


def poll(repo):
    [finding] = repo.findings("--select", "KH202")
    return finding["severity"], finding["assumes"]


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        (f"if config.Scan {{ {POLL} }}", "note"),
        ("if config.Scan { scan() } else { scan() }", "error"),
        ("if config.Scan { go scan() }\nscan()", "error"),
        (f"for {{ if config.Scan {{ {NODES} }}; time.Sleep(time.Second) }}", "warning"),
    ],
)
def test_a_part_behind_a_switch_that_cannot_be_read_is_a_note(repo, body, severity):
    ship(repo, "config := load()", body, beside=DECODED + f"\nfunc scan() {{ {POLL} }}" * ("scan()" in body))
    found, assumes = poll(repo)
    assert (found, any("main.go:6 turns this part" in each for each in assumes)) == (severity, severity == "note")


def test_whoever_starts_a_program_by_hand_may_turn_any_part_on(repo):
    write(repo, {"cmd/agent/main.go": go_main("config := load()", f"if config.Scan {{ {POLL} }}", beside=DECODED)})
    assert poll(repo)[0] == "error"


@pytest.mark.parametrize(("built", "severity"), [("", "note"), ("scanner: &Scanner{}", "error")])
def test_an_object_in_a_field_is_only_there_once_it_is_built(repo, built, severity):
    beside = (
        f"{DECODED}\ntype Scanner struct{{}}\ntype App struct{{ scanner *Scanner }}\nfunc (*Scanner) Run() {{ {POLL} }}"
    )
    lines = (
        f"app := &App{{{built}}}",
        "if load().Scan { app.scanner = &Scanner{} }",
        "if app.scanner != nil { app.scanner.Run() }",
    )
    ship(repo, *lines, beside=beside)
    assert poll(repo)[0] == severity


@pytest.mark.parametrize(
    ("container", "rate"), [("", 1), ("args: [--every=2s]", 30), ("env: [{name: EVERY, value: 10s}]", 6)]
)
@pytest.mark.parametrize(
    ("declared", "every"),
    [
        ('var options struct { Every time.Duration `long:"every" env:"EVERY" default:"1m"` }', "options.Every"),
        ('var every = kingpin.Flag("every", "").Envar("EVERY").Default("1m").Duration()', "*every"),
    ],
)
def test_a_period_is_read_from_a_struct_tag_or_from_kingpin(repo, declared, every, container, rate):
    declared = declared.replace("var options struct", "var options Options\ntype Options struct")
    ship(repo, f"for {{ {NODES}; time.Sleep({every}) }}", beside=declared, container=container)
    assert sent(repo) == ("timer", rate)


def test_kingpin_picks_a_sub_command(repo):
    lines = "switch kingpin.Parse() {", 'case "agent": println()', f'case "server": {listing("Pods")}', "}"
    ship(repo, *lines, container="args: [agent]")
    assert [each["programs"] for each in cost(repo)["requests"]] == [["agent server"]]


def test_a_default_is_read_in_a_struct_that_is_inside_another(repo):
    inner = 'type Triggers struct { Poll bool `envconfig:"POLL" default:"true"` }'
    beside = (
        f"{inner}\ntype Config struct {{ Triggers Triggers }}\nfunc run(c Config) {{ if c.Triggers.Poll {{ {POLL} }} }}"
    )
    ship(repo, "var config Config", "run(config)", beside=beside)
    assert poll(repo)[0] == "error"


def test_a_loop_in_a_package_that_the_program_does_not_import_is_not_its_own(repo):
    files = {
        "shared/nodes.go": go_file(CLIENT, f"func Nodes() {{ {listing('Nodes')} }}", package="shared"),
        "fakes/loop.go": go_file("func Spin() { for { shared.Nodes(); time.Sleep(time.Second) } }", package="fakes"),
        "cmd/agent/main.go": go_file("func main() { shared.Nodes() }"),
        "a.yaml": workload("command: [/agent]"),
    }
    write(repo, files)
    assert sent(repo) == ("start", None)


def test_a_function_from_a_table_is_not_called_in_every_round(repo):
    code = """def scan(): api.list_node()
def rest(): pass
def main():
    while True:
        step = {"scan": scan, "rest": rest}[state()]
        step()
        time.sleep(1)"""
    ship_script(repo, code)
    assert "that every round gets to the call" in poll(repo)[1]


def test_an_abstract_method_returns_nothing_of_its_own(repo):
    code = """from abc import abstractmethod
class Source:
    @abstractmethod
    def spaces(self): pass
class Live(Source):
    def spaces(self): return api.list_namespace().items
def main(source: Source = Live()):
    while True:
        for each in source.spaces():
            api.list_namespaced_pod(each.metadata.name)
        time.sleep(15)"""
    ship_script(repo, code)
    assert any("for each of 200 namespaces" in each["message"] for each in repo.findings("--select", "KH202"))


@pytest.mark.parametrize(("container", "is_found"), [("", True), ("args: [--namespace=shop]", False)])
def test_a_namespace_that_falls_back_on_all_is_all_unless_it_is_given(repo, container, is_found):
    code = """import pykube
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--namespace")
    for pod in pykube.Pod.objects(None, namespace=parser.parse_args().namespace or pykube.all):
        pod.describe()"""
    ship_script(repo, code, container)
    assert any(each["severity"] == "error" for each in repo.findings()) == is_found


@pytest.mark.parametrize(
    ("main", "is_shipped", "severity"),
    [("println()", True, "note"), ("println()", False, "error"), ("anything().Sweep(1)", True, "error")],
)
def test_a_method_that_nothing_names_is_a_note_in_a_shipped_program(repo, main, is_shipped, severity):
    sweep = "type Janitor struct{}", f"func (Janitor) Sweep() {{ {listing('Pods')} }}", "func Start() {}"
    files = {
        "shared/a.go": go_file(CLIENT, *sweep, package="shared"),
        "cmd/agent/main.go": go_main("shared.Start()", main),
    }
    write(repo, files | ({"a.yaml": workload("command: [/agent]", "Deployment")} if is_shipped else {}))
    assert [each["severity"] for each in repo.findings("--select", "KH104")] == [severity]


@pytest.mark.parametrize(
    ("other", "is_charged"), [("", True), (workload("command: [/agent]", "Deployment", "hub"), False)]
)
def test_a_role_that_nothing_decides_is_not_charged_to_every_node(repo, other, is_charged):
    main = go_main(
        'if load().Mode == "hub" { ' + listing("Pods") + " } else { println() }",
        beside=DECODED.replace("Scan bool", "Mode string"),
    )
    write(repo, {"cmd/agent/main.go": main, "a.yaml": workload("command: [/agent]"), "b.yaml": other})
    [finding] = [each for each in repo.findings("--select", "KH104") if each["severity"] != "note"]
    assert ("DaemonSet" in finding["message"]) == is_charged


@pytest.mark.parametrize(("container", "rate"), [("", 2), ("env: [{name: EVERY, value: '5'}]", 12)])
def test_a_period_is_read_through_the_env_package(repo, container, rate):
    lines = 'every, _ := env.GetInt("EVERY", 30)', f"for {{ {NODES}; time.Sleep(time.Duration(every) * time.Second) }}"
    ship(repo, *lines, container=container)
    assert sent(repo) == ("timer", rate)


@pytest.mark.parametrize(("container", "when"), [("", "off"), ("args: [--scan]", "timer")])
def test_a_flag_that_is_read_by_name_has_the_default_of_its_declaration(repo, container, when):
    lines = (
        "root := &cobra.Command{Run: func(cmd *cobra.Command, _ []string) {",
        f'on, _ := cmd.Flags().GetBool("scan"); if on {{ {POLL} }} }}}}',
        'root.Flags().Bool("scan", false, "")',
        "root.Execute()",
    )
    ship(repo, *lines, container=container)
    assert sent(repo)[0] == when


def test_an_arm_of_a_type_switch_is_for_one_item_of_the_loop(repo):
    arms = f"switch each.(type) {{\ncase *corev1.Secret: {listing('Secrets')}\ncase *corev1.Node: println() }}"
    ship(repo, f"for _, each := range kinds() {{ {arms} }}")
    assert [each["code"] for each in repo.findings("--select", "KH201,KH104")] == ["KH104"]


@pytest.mark.parametrize(("container", "when"), [("", "off"), ("args: ['--feature-gates=A=false,Scan=true']", "timer")])
def test_a_feature_gate_is_a_setting(repo, container, when):
    beside = """const Scan featuregate.Feature = "Scan"
var gates = featuregate.NewFeatureGate()
func init() { gates.Add(map[featuregate.Feature]featuregate.FeatureSpec{Scan: {Default: false}}) }"""
    ship(repo, f"if gates.Enabled(Scan) {{ {POLL} }}", beside=beside, container=container)
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("container", "state"), [("", "unset"), ("args: [--only=a=b]", "set")])
def test_a_selector_that_is_joined_from_a_flag_is_that_flag(repo, container, state):
    lines = (
        'flag.StringSliceVar(&only, "only", only, "")',
        listing("Pods", options='LabelSelector: strings.Join(only, ",")'),
    )
    ship(repo, *lines, beside="var only = []string{}", container=container)
    assert [each["options"]["label_selector"]["state"] for each in cost(repo)["requests"]] == [state]


@pytest.mark.parametrize(
    ("path", "loader", "severity"),
    [("app/old.py", "", "note"), ("app/old.py", "import importlib\n", "error"), ("tools/old.py", "", "error")],
)
def test_a_module_that_its_shipped_package_never_imports_is_left_over(repo, path, loader, severity):
    repo.write("app/__init__.py", "")
    repo.write("run.py", f"import app\n{loader}")
    repo.write("a.yaml", workload("command: [python, run.py]", "Deployment"))
    repo.write(
        path,
        "from kubernetes import client\ndef pods():\n    return client.CoreV1Api().list_pod_for_all_namespaces()\n",
    )
    assert [each["severity"] for each in repo.findings("--select", "KH104")] == [severity]


@pytest.mark.parametrize(("container", "when"), [("", "timer"), ("args: [--once]", "off")])
def test_nothing_runs_after_an_exit_that_a_flag_asks_for(repo, container, when):
    ship(
        repo, 'once := flag.Bool("once", false, ""); flag.Parse()', "if *once { os.Exit(0) }", POLL, container=container
    )
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("container", "severity"), [("", "note"), ("args: [--scan]", "error")])
def test_a_part_that_refuses_to_run_with_an_error_is_off(repo, container, severity):
    run = f"func (o *Options) Run() error {{ if !o.Scan {{ return context.Canceled }}; {POLL} }}"
    lines = "o := &Options{}", 'flag.BoolVar(&o.Scan, "scan", false, ""); flag.Parse()', "o.Run()"
    ship(repo, *lines, beside=f"type Options struct {{ Scan bool }}\n{run}", container=container)
    assert poll(repo)[0] == severity


@pytest.mark.parametrize(("container", "severity"), [("", "note"), ("args: [--manager]", "error")])
def test_a_field_is_as_the_role_that_runs_builds_it(repo, container, severity):
    beside = f"""type Worker struct {{ idle bool }}
func (w *Worker) Start(context.Context) error {{ if w.idle {{ return nil }}; {POLL} }}
func asManager() {{ add(&Worker{{idle: false}}) }}
func asAgent() {{ add(&Worker{{idle: true}}) }}"""
    lines = 'manager := flag.Bool("manager", false, ""); flag.Parse()', "if *manager { asManager() } else { asAgent() }"
    ship(repo, *lines, beside=beside, container=container)
    assert poll(repo)[0] == severity


@pytest.mark.parametrize(("mode", "when"), [("a", "timer"), ("b", "timer"), ("c", "off")])
def test_a_case_that_falls_through_runs_the_next(repo, mode, when):
    cases = f'switch *mode {{ case "a": println(); fallthrough\ncase "b": {POLL} }}'
    ship(repo, 'mode := flag.String("mode", "", ""); flag.Parse()', cases, container=f"args: [--mode={mode}]")
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("container", "when"), [("", "off"), ("args: [--scan]", "timer")])
def test_a_break_skips_the_rest_of_its_case(repo, container, when):
    loop = f"for {{ select {{ case <-time.After(time.Second): if !*scan {{ break }}\n{NODES} }} }}"
    ship(repo, 'scan := flag.Bool("scan", false, ""); flag.Parse()', loop, container=container)
    assert sent(repo)[0] == when


@pytest.mark.parametrize(
    "test",
    ["(input() or 'a') in ('b', 'c')", "' a '.strip() == 'a'", "'a/'.rstrip('/') == 'a'", "int('1') == 1"],
)
def test_a_test_that_may_pass_does_not_turn_code_off(repo, test):
    ship_script(repo, f"def main():\n    if {test}:\n        api.list_node()")
    assert sent(repo) == ("start", None)
