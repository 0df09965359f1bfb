"""The language server, driven as an editor drives it."""

import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from lsprotocol import types
from markdown_it import MarkdownIt

from tests.editor import editing
from tests.programs import PROGRAMS
from tests.pull_requests import COSTLIER, start
from tests.samples import ALL_PODS, GO_PODS, ROOT, go, manager_project, python, tool

pytestmark = pytest.mark.anyio
AGENT = "agent/agent.go"
INTEGER_VERSION = "api.list_node(resource_version=0)"
LEVELS = {1: "error", 2: "warning", 3: "note"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def editor(repo):
    async with editing(repo.root) as editor:
        yield editor


@pytest.fixture
def demo(repo):
    shutil.copytree(ROOT / "fixtures" / "demo", repo.root, dirs_exist_ok=True)


async def test_it_gives_what_check_gives(repo, demo, editor):
    names = [AGENT, "agent/main.go", "scripts/cleanup.py", "deploy/daemonset.yaml"]
    for name in names:
        editor.open(name)
    for name in names:
        shown = [
            (each.code, LEVELS[each.severity], each.range.start.line + 1, each.message.partition("\n")[0])
            for each in await editor.diagnostics(name)
        ]
        own = [each for each in repo.findings(name) if each["path"] == name]
        assert shown == [(each["code"], each["severity"], each["line"], each["message"]) for each in own]
        assert shown


async def test_a_finding_leads_to_its_caller_loop_workload_and_rule(repo, editor):
    start(repo, "go")
    editor.open("report.go")
    editor.replace("report.go", '"app=web"', '""')
    editor.open("inventory.go")
    [finding] = await editor.diagnostics("inventory.go")
    related = {each.location.uri for each in finding.related_information}
    assert related >= {editor.uri(name) for name in ("report.go", "main.go", "deploy/app.yaml")}
    link = urlsplit(finding.code_description.href)
    manual = Path(unquote(link.path)).read_text().splitlines()
    assert manual[int(link.fragment[1:]) - 1].startswith(f"## {finding.code} ")


@pytest.mark.parametrize("request_", COSTLIER, ids=str)
async def test_other_files_follow_an_unsaved_caller_constant_or_manifest(repo, editor, request_):
    start(repo, request_.language)
    home = "inventory.go" if request_.language == "go" else "inventory.py"
    editor.open(home)
    editor.open(request_.path)
    before = await editor.diagnostics(home)
    editor.replace(request_.path, request_.old, request_.new)
    after = min(await editor.diagnostics(home), key=lambda each: each.severity)
    assert after.severity < min((each.severity for each in before), default=3)
    assert f"{request_.line} {after.code}" in await editor.found(request_.path)
    assert editor.hint_refreshes

    editor.close(request_.path)
    assert await editor.diagnostics(home) == before
    assert not editor.published[editor.uri(request_.path)][-1].diagnostics


async def test_it_follows_the_disk_and_says_when_the_settings_are_wrong(repo, editor):
    editor.open("new.py", python(ALL_PODS))
    assert await editor.found("new.py") == ["6 KH104"]
    assert any("toml" in pattern for pattern in editor.watchers)
    editor.write_on_disk("kubeheft.toml", 'kube-version = "1.30"\n')
    assert await editor.found("new.py") == ["6 KH101"]
    editor.write_on_disk("kubeheft.toml", "clustre = 1\n")
    [problem] = await editor.diagnostics("new.py")
    assert "kubeheft.toml: unknown key 'clustre'" in problem.message
    assert await editor.hover("new.py", 5, 9) is None
    repo.write("kubeheft.toml", 'cluster = "small"\n')
    editor.save("new.py")
    assert [each.severity for each in await editor.diagnostics("new.py")] == [types.DiagnosticSeverity.Information]


@pytest.mark.parametrize(("name", "text"), [("a.py", python(ALL_PODS)), ("a.go", go(GO_PODS))])
async def test_a_half_typed_buffer_keeps_its_findings_and_prices(repo, editor, name, text):
    editor.open(name, text)
    [finding], [hint] = await editor.diagnostics(name), await editor.hints(name)
    at = finding.range.start
    editor.change(name, f"if (\n{text}")
    assert await editor.diagnostics(name) == [finding]
    assert [each.position.line for each in await editor.hints(name)] == [hint.position.line + 1]
    assert await editor.hover(name, at.line + 1, at.character)
    assert not await editor.actions(name, at.line + 1) + await editor.actions(name, at.line)
    editor.change(name, f"\n\n{text}")
    assert await editor.found(name) == [f"{at.line + 3} KH104"]


async def test_a_half_typed_manifest_counts_as_it_last_was(repo, demo, editor):
    editor.open(AGENT)
    editor.open("deploy/daemonset.yaml")
    before = await editor.diagnostics(AGENT)
    editor.replace("deploy/daemonset.yaml", "spec:", "spec: [")
    assert await editor.diagnostics(AGENT) == before


async def test_a_file_that_was_never_whole_is_said_to_be_unchecked(editor):
    editor.open("a.py", python(ALL_PODS, "if ("))
    [problem] = await editor.diagnostics("a.py")
    assert "did not check this file: syntax error on line 7" in problem.message


async def test_work_that_is_overtaken_is_dropped(editor):
    editor.open("a.py", python(ALL_PODS))
    for blanks in range(1, 60):
        editor.change("a.py", "\n" * blanks + python(ALL_PODS))
    assert await editor.found("a.py") == ["65 KH104"]
    published = editor.published[editor.uri("a.py")]
    assert len(published) < 30
    assert all(each.diagnostics[0].range.start.line == 5 + each.version for each in published)


@pytest.mark.parametrize(
    ("encoding", "codec", "width"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2), ("utf-32", "utf-32-le", 4)]
)
async def test_positions_beside_other_scripts(repo, encoding, codec, width):
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    async with editing(repo.root, capabilities=types.ClientCapabilities(general=general)) as editor:
        for name, program in PROGRAMS.items():
            editor.open(f"é 😀/{name}", text := program.replace("before", "é😀\u2028語\f").replace("\n", "\r\n"))
            [finding], [hint] = await editor.diagnostics(f"é 😀/{name}"), await editor.hints(f"é 😀/{name}")
            first, last = finding.range.start, finding.range.end
            line = text.split("\r\n")[first.line].encode(codec)
            assert line[first.character * width : last.character * width].decode(codec).lower().startswith("list")
            assert line[last.character * width :].decode(codec).startswith("(")
            assert hint.position.character * width == len(line)
            hover = await editor.hover(f"é 😀/{name}", first.line, first.character)
            assert (hover.range, hover.contents.kind) == (finding.range, types.MarkupKind.PlainText)
            assert await editor.hover(f"é 😀/{name}", first.line, first.character - 1) is None


async def test_a_request_with_no_finding_has_a_hover_and_a_hint(repo, editor):
    start(repo, "go")
    editor.write_on_disk(
        "deploy/app.yaml", (repo.root / "deploy/app.yaml").read_text().replace("Deployment", "DaemonSet")
    )
    editor.write_on_disk("kubeheft.toml", 'ignore = ["KH"]\nkube-version = "1.34"\n')
    editor.open("inventory.go")
    [priced] = repo.run("cost", "--format", "json").json["requests"]
    assert await editor.diagnostics("inventory.go") == []
    text = (await editor.hover("inventory.go", priced["line"] - 1, priced["column"])).contents.value
    assert f"`GET {priced['url']}`" in text
    assert "Served from the watch cache on 1.34: holds " in text
    assert "Run by `app`, as DaemonSet `agent`, on each of 4,000 nodes." in text
    [hint] = await editor.hints("inventory.go")
    assert f"holds {hint.label.removesuffix(' held x 4,000 on 1.34')} in" in text


async def test_text_from_the_code_stays_text_in_a_hover(editor):
    editor.open("a.py", python('api.list_node(field_selector="[x](command:y)`<b>=1")'))
    text = (await editor.hover("a.py", 5, 9)).contents.value
    assert "command" in text
    assert not any(tag in MarkdownIt().render(text) for tag in ("<a ", "<b>"))


async def test_fixes_give_what_the_command_line_gives(repo, editor):
    text = python(f'"😀"; {INTEGER_VERSION}', "api.list_namespace(resource_version=0)")
    editor.open("a.py", text)
    fix, _ = await editor.actions("a.py", 5)
    assert (fix.is_preferred, "unsafe" in fix.title) == (True, False)
    editor.apply("a.py", fix)
    assert editor.texts["a.py"] == text.replace("=0", '="0"', 1)
    editor.change("a.py", text)
    [everything] = await editor.actions("a.py", 0, only=["source.fixAll"])
    editor.apply("a.py", everything)
    assert editor.texts["a.py"] == repo.run("check", "--fix", "--stdin-filename", "a.py", "-", stdin=text).out


async def test_an_unsafe_fix_is_marked_and_is_no_part_of_fixing_all(repo):
    async with editing(repo.root, "--kube-version", "1.30") as editor:
        editor.open("a.py", python(f"print({ALL_PODS}.items)"))
        fix, _ = await editor.actions("a.py", 5)
        assert (fix.is_preferred, "unsafe" in fix.title) == (False, True)
        assert not await editor.actions("a.py", 5, only=["source.fixAll"])
        editor.apply("a.py", fix)
        assert 'resource_version="0"' in editor.texts["a.py"]


async def test_a_fix_reaches_the_file_that_builds_the_manager(repo, editor):
    files = manager_project()
    for name, text in files.items():
        repo.write(name, text)
    editor.open("read.go", files["read.go"])
    fix, _ = await editor.actions("read.go", 5)
    [change] = fix.edit.document_changes
    assert (change.text_document.uri, change.text_document.version) == (editor.uri("main.go"), None)
    editor.open("main.go", f"// unsaved\n{files['main.go']}")
    fix, _ = await editor.actions("read.go", 5)
    editor.apply("main.go", fix)
    assert await editor.diagnostics("read.go") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.go", go(f"_ = `é\n😀`; {GO_PODS}").replace("\n", "\r\n")),
        ("a.go", go(GO_PODS)),
        ("a.py", python(ALL_PODS).rstrip()),
        ("a.py", python("pods = \\", ALL_PODS)),
        ("a.py", python('print("""', f'""", {ALL_PODS})')),
    ],
)
async def test_a_suppression_holds_has_a_reason_and_leaves_the_code_alone(editor, name, text):
    editor.open(name, text)
    [finding] = await editor.diagnostics(name)
    editor.apply(name, (await editor.actions(name, finding.range.start.line))[-1])
    assert await editor.diagnostics(name) == []
    assert editor.published[editor.uri(name)][-1].version == 1
    editor.replace(name, "KH104", "KH401")
    back, unused = await editor.diagnostics(name)
    assert (back.code, unused.message) == ("KH104", "unused suppression: KH401 finds nothing here")


async def test_files_that_are_not_the_projects_are_left_alone(repo, editor):
    for name in ("../library/a.py", "vendor/a.py", "notes.txt"):
        repo.write(name, python(ALL_PODS))
        editor.open(name)
    editor.client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem("untitled:1", "go", 0, ""))
    )
    editor.open("a.py", python(ALL_PODS))
    assert await editor.found("a.py") == ["6 KH104"]
    assert [uri for uri, all_ in editor.published.items() if all_[-1].diagnostics] == [editor.uri("a.py")]


def test_it_ends_when_the_editor_goes_away_and_refuses_a_bad_flag(repo):
    done = subprocess.run([tool("kubeheft"), "server", "--stdio"], input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"")
    assert "neither a preset" in repo.refusal("server", "--cluster", "huge")


def test_a_signal_ends_it_while_its_input_is_open(repo):
    with subprocess.Popen([tool("kubeheft"), "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        message = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
        server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(message), message))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-Length")
        server.terminate()
        assert server.wait(60) != 0
