import subprocess

import pytest

from tests.samples import SAVINGS, manager_project

CLIENT = '"sigs.k8s.io/controller-runtime/pkg/client"'
CORE = '"k8s.io/api/core/v1"'
BOTH = f"corev1 {CORE}\nctrlclient {CLIENT}"
SECRET = "[]ctrlclient.Object{&corev1.Secret{}}"
ADDED = (
    "Client: ctrlclient.Options{\nCache: &ctrlclient.CacheOptions{\n"
    "DisableFor: []ctrlclient.Object{\n&corev1.Secret{},\n},\n},\n},\n"
)

# The options and further imports, before and after.
CHANGED = [
    ("{}", "", f"{{Client: ctrlclient.Options{{Cache: &ctrlclient.CacheOptions{{DisableFor: {SECRET}}}}}}}", BOTH),
    (
        "{\nA: 1, // one\nLonger: 2, // two\n// why\n}",
        "",
        f"{{\nA: 1, // one\nLonger: 2, // two\n{ADDED}// why\n}}",
        BOTH,
    ),
    (
        "{Client: c.Options{Cache: &c.CacheOptions{Unstructured: true}}}",
        f"{CORE}\nc {CLIENT}",
        "{Client: c.Options{Cache: &c.CacheOptions{Unstructured: true, DisableFor: []c.Object{&v1.Secret{}}}}}",
        f"{CORE}\nc {CLIENT}",
    ),
    (
        "{Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{\n&a.Job{}, // why\n}}}}",
        f'a "k8s.io/api/batch/v1" // why\n{CLIENT}',
        "{Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{\n&a.Job{}, // why\n"
        "&corev1.Secret{},\n}}}}",
        f'a "k8s.io/api/batch/v1" // why\ncorev1 {CORE}\n{CLIENT}',
    ),
]
LEFT_ALONE = {
    "the client's options are elsewhere": {"options": "ctrl.Options{Client: other()}"},
    "the list is a variable": {
        "options": "ctrl.Options{Client: client.Options{Cache: &client.CacheOptions{DisableFor: kinds}}}",
        "imports": CLIENT,
    },
    "the client is built otherwise": {"options": "ctrl.Options{NewClient: client.New}", "imports": CLIENT},
    "the client is set later": {"before": "o := ctrl.Options{}\no.Client = other()", "options": "o"},
    "the options are replaced": {
        "before": "o := ctrl.Options{}\nif debug {\no = ctrl.Options{A: 1}\n}",
        "options": "o",
    },
    "a variable hides the package": {"before": "client := other()", "imports": CLIENT},
    "the cache itself is read": {"reader": "GetCache"},
    "the library has no such option": {"version": "v0.6.5"},
}


def gofmt(source):
    return subprocess.check_output(["gofmt"], input=source, text=True)


def main_of(**parts):
    return gofmt(manager_project(**parts)["main.go"])


@pytest.fixture
def fix(repo):
    def run(saving="plain", **parts):
        for name, text in manager_project(**parts).items():
            repo.write(name, text)
        path = repo.write("main.go", SAVINGS[saving](main_of(**parts)))
        assert {each["code"] for each in repo.findings()} == {"KH303"}
        repo.run("check", "--fix", "--unsafe-fixes")
        return path.read_bytes()

    return run


@pytest.mark.parametrize("saving", ["plain", "bom", "crlf"])
@pytest.mark.parametrize(("options", "imports", "new_options", "new_imports"), CHANGED, ids=range(len(CHANGED)))
def test_the_kind_is_listed_and_the_finding_is_gone(repo, fix, saving, options, imports, new_options, new_imports):
    after = fix(saving, options=f"ctrl.Options{options}", imports=imports)
    assert after == SAVINGS[saving](main_of(options=f"ctrl.Options{new_options}", imports=new_imports))
    assert repo.found() == []


def test_the_option_has_another_name_before_0_15(fix):
    after = main_of(options=f"ctrl.Options{{ClientDisableCacheFor: {SECRET}}}", imports=BOTH)
    assert fix(version="v0.14.6").decode() == after


def test_options_in_a_local_variable(repo, fix):
    before = "o := ctrl.Options{\nA: 1,\n}\no.LeaderElection = true"
    after = main_of(before=before.replace("}", ADDED + "}"), options="o", imports=BOTH)
    assert (fix(before=before, options="o").decode(), repo.found()) == (after, [])


def test_several_kinds_in_one_run(repo, fix):
    added = ADDED.replace("&corev1.S", "&corev1.ConfigMap{},\n&corev1.S")
    after = fix(options="ctrl.Options{\nA: 1,\n}", kinds=("Secret", "ConfigMap"))
    assert (after.decode(), repo.found()) == (main_of(options=f"ctrl.Options{{\nA: 1,\n{added}}}", imports=BOTH), [])


def test_an_import_takes_no_name_that_is_in_use(fix):
    assert f"corev12 {CORE}" in fix(before="corev1 := other()").decode()


@pytest.mark.parametrize("why", LEFT_ALONE)
def test_what_is_not_plain_is_left_alone(repo, fix, why):
    assert fix(**LEFT_ALONE[why]).decode() == main_of(**LEFT_ALONE[why])
    assert [each["fix"] for each in repo.findings()] == [None]


def test_reports_give_the_edit_in_the_managers_file(repo):
    for name, text in manager_project().items():
        repo.write(name, text)
    for paths, stands_in in ([], "read.go"), (["main.go"], "main.go"):
        [finding] = repo.findings(*paths)
        [edit] = finding["fix"]["edits"]
        assert (finding["path"], finding["fix"]["safe"], edit["path"]) == (stands_in, False, "main.go")
    [result] = repo.run("check", "--format", "sarif").json["runs"][0]["results"]
    assert result["fixes"][0]["artifactChanges"][0]["artifactLocation"]["uri"] == "main.go"
