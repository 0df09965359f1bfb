"""Periods that come from a library of settings, or that a pause of the program's own waits for."""

import pytest

from tests._execution.shipping import CLIENT, go_file, workload, write
from tests._execution.test_walk import NODES, SCRIPT, sent, ship, ship_script

SHIPPED = "env: [{name: APP_EVERY, value: '%s'}]"
TICK = f"for range time.Tick(%s) {{ {NODES} }}"
URFAVE = """app := &cli.App{Flags: []cli.Flag{
&cli.DurationFlag{Name: "every", Value: 30*time.Second, EnvVars: []string{"APP_EVERY"}, Destination: &every}},
Action: func(c *cli.Context) error { %s; return nil }}
app.Run(os.Args)"""


@pytest.mark.parametrize(("container", "rate"), [("", 2), (SHIPPED % "10s", 6), ("args: [--every=20s]", 3)])
@pytest.mark.parametrize("read", ['c.Duration("every")', "every"])
def test_urfave(repo, read, container, rate):
    ship(repo, URFAVE % (TICK % read), beside="var every time.Duration", container=container)
    assert sent(repo) == ("timer", rate)


@pytest.mark.parametrize(
    ("declared", "rate"),
    [
        ('viper.SetDefault("every", "30s")', 2),
        ('flag.Duration("every", 30*time.Second, "")', 2),
        ('viper.SetDefault("every", "30s"); viper.ReadInConfig()', None),
        ('viper.SetDefault("every", "30s"); viper.SetDefault("every", "1h")', None),
    ],
)
def test_viper(repo, declared, rate):
    ship(repo, declared, TICK % 'viper.GetDuration("every")')
    assert sent(repo) == ("timer", rate)


@pytest.mark.parametrize(("container", "rate"), [("", 2), ("args: [--scan-every=10s]", 6)])
@pytest.mark.parametrize("tag", ['default:"30s"', 'arg:"-s,--scan-every" default:"30s"'])
def test_a_tagged_field(repo, tag, container, rate):
    beside = f"type Options struct {{ ScanEvery time.Duration `{tag}` }}"
    ship(repo, "var options Options", TICK % "options.ScanEvery", beside=beside, container=container)
    assert sent(repo) == ("timer", rate)


@pytest.mark.parametrize(
    ("main", "beside"),
    [
        (
            'New(Config{Name: "a"}).Run()',
            f"""type Config struct {{ Every time.Duration; Name string }}
type Agent struct {{ every time.Duration }}
func New(c Config) *Agent {{ d := c.Every; if d == 0 {{ d = 30*time.Second }}; return &Agent{{every: d}} }}
func (a *Agent) Run() {{ {TICK % "a.every"} }}""",
        ),
        (
            "(&Agent{every: 30*time.Second}).Run()",
            f"""type Agent struct {{ every time.Duration }}
func WithEvery(d time.Duration) func(*Agent) {{ return func(a *Agent) {{ a.every = d }} }}
func (a *Agent) Run() {{ {TICK % "a.every"} }}""",
        ),
        (f"for {{ d := 30*time.Second; if _, err := {NODES}; err != nil {{ d = time.Second }}; time.Sleep(d) }}", ""),
        (f"for {{ {NODES}; time.Sleep(29*time.Second + time.Duration(rand.Intn(1000))*time.Millisecond) }}", ""),
        (
            f"for pause(context.TODO(), 30*time.Second) {{ {NODES} }}",
            """func pause(ctx context.Context, d time.Duration) bool {
select { case <-ctx.Done(): return false; case <-time.After(d): return true } }""",
        ),
    ],
    ids=["zero means the default", "an unused option", "sooner on failure", "jitter", "a sleep that can be stopped"],
)
def test_go_forms(repo, main, beside):
    write(repo, {"cmd/agent/main.go": go_file(CLIENT, f"func main() {{ {main} }}", beside)})
    repo.write("a.yaml", workload("command: [/agent]", "Deployment"))
    assert sent(repo) == ("timer", pytest.approx(2))


@pytest.mark.parametrize(("container", "rate"), [("", 2), (SHIPPED % 10, 6)])
@pytest.mark.parametrize(
    "declared",
    [
        'from decouple import config\nevery = config("APP_EVERY", default=30, cast=int)',
        'from environs import Env\nevery = Env().int("APP_EVERY", 30)',
        """from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict
class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="app_")
    every: int = Field(default=30)
every = Settings().every""",
    ],
)
def test_python_settings(repo, declared, container, rate):
    loop = "def main():\n    while True:\n        api.list_node()\n        time.sleep(every)"
    ship_script(repo, f"{declared}\n{loop}", container)
    assert sent(repo) == ("timer", rate)


@pytest.mark.parametrize(
    "code",
    [
        """import typer
main = typer.Typer()
@main.command()
def run(every: int = typer.Option(30)):
    while True:
        api.list_node()
        time.sleep(every)""",
        """def run(every):
    while True:
        api.list_node()
        time.sleep(every)
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--every", default=30, type=int)
    run(**vars(parser.parse_args()))""",
        """import asyncio
async def run(stop):
    while not stop.is_set():
        api.list_node()
        try:
            await asyncio.wait_for(stop.wait(), timeout=30)
        except TimeoutError:
            pass
def main():
    asyncio.run(run(asyncio.Event()))""",
    ],
    ids=["typer", "vars", "wait_for"],
)
def test_python_forms(repo, code):
    ship_script(repo, code)
    assert sent(repo) == ("timer", 2)


@pytest.mark.parametrize(("prefix", "rate"), [("app", 6), ("other", None)])
def test_viper_reads_a_variable_under_its_prefix(repo, prefix, rate):
    declared = f'viper.SetEnvPrefix("{prefix}"); viper.AutomaticEnv(); viper.SetDefault("every", "30s")'
    ship(repo, declared, TICK % 'viper.GetDuration("every")', container=SHIPPED % "10s")
    assert sent(repo) == ("timer", rate)


def test_a_job_that_runs_one_round_does_not_hide_the_rate_of_a_deployment(repo):
    loop = (
        f'once := flag.Bool("once", false, "")\nfor {{ {NODES}; if *once {{ return }}; time.Sleep(10 * time.Second) }}'
    )
    ship(repo, loop)
    repo.write("job.yaml", workload("command: [/agent, --once]", "Job", "job"))
    assert sent(repo) == ("timer", 6)


def test_a_queue_in_a_dataclass_makes_a_worker(repo):
    store = "from dataclasses import dataclass, field\nfrom queue import Queue\n@dataclass\nclass Store:\n"
    store += "    todo: Queue[str] = field(default_factory=Queue)\n    def work(self):\n        while True:\n"
    ship_script(
        repo, f"{store}            self.todo.get(timeout=1)\n            api.list_node()\ndef main(): Store().work()"
    )
    assert sent(repo) == ("event", None)


SCAN = "def scan(**_):\n    api.list_node()\n"
LONGER = "pause = min(2 * pause, 300)"
FOREVER = "def main():\n    pause = 15\n    while True:\n"


@pytest.mark.parametrize(
    ("code", "rate"),
    [
        (f"import apscheduler\n{SCAN}def main():\n    apscheduler.Scheduler().add_job(func=scan, seconds=30)", 2),
        (f'import flask_apscheduler\n@flask_apscheduler.APScheduler().task("interval", seconds=30)\n{SCAN}', 2),
        (f"import random\n{FOREVER}        api.list_node()\n        time.sleep(14 + random.random())", 4),
        (f"{FOREVER}        try: api.list_node()\n        except Exception: {LONGER}\n        time.sleep(pause)", 4),
    ],
)
def test_a_script_gives_its_period(repo, code, rate):
    ship_script(repo, code)
    assert sent(repo) == ("timer", rate)


def test_a_handler_that_is_a_timer_too_is_a_timer(repo):
    ship_script(repo, f'import kopf\n@kopf.on.create("nodes")\n@kopf.timer("nodes", interval=10)\n{SCAN}')
    [finding] = repo.findings("--select", "KH202")
    assert "every 10 s for each of 4,000 nodes" in finding["message"]


@pytest.mark.parametrize(("stopped", "when"), [("ticker", "unknown"), ("other", "timer")])
def test_a_loop_that_stops_its_ticker_is_a_wait(repo, stopped, when):
    body = f"all, _ := {NODES}; if len(all.Items) == 0 {{ {stopped}.Stop() }}"
    ship(repo, "ticker, other := time.NewTicker(time.Second), time.NewTicker(1)", f"for range ticker.C {{ {body} }}")
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("before", "on_timeout"), [("api.list_node()", "pass"), ("pass", "api.list_node()")])
def test_a_wait_for_an_event_that_times_out_is_a_sleep(repo, before, on_timeout):
    sleep = "try:\n            await asyncio.wait_for(stop.wait(), 5)\n            break"
    loop = f"while True:\n        {before}\n        {sleep}\n        except TimeoutError:\n            {on_timeout}"
    ship_script(repo, f"import asyncio\nstop = asyncio.Event()\nasync def main():\n    {loop}")
    assert sent(repo) == ("timer", 12)


@pytest.mark.parametrize(
    ("source", "when"), [("pika.BlockingConnection().channel().consume('a')", "event"), ("[1]", "timer")]
)
def test_a_loop_over_a_brokers_messages_waits_for_them(repo, source, when):
    body = f"        for _ in {source}:\n            api.list_node()\n            break\n        time.sleep(1)"
    ship_script(repo, f"import pika\n{FOREVER}{body}")
    assert sent(repo)[0] == when


def test_a_script_entry_does_not_run_the_main_guard_too(repo):
    repo.write("pyproject.toml", '[project]\nname = "a"\n[project.scripts]\nscan = "agent:main"\n')
    repo.write("agent.py", SCRIPT % f"{FOREVER}        api.list_node()\n        time.sleep(pause)")
    assert sent(repo) == ("timer", 4)


def test_methods_are_followed_out_of_a_nested_tuple(repo):
    loop = "for kind, (_, lister) in {'Node': (print, api.list_node)}.items():\n            lister()"
    ship_script(repo, f"{FOREVER}        {loop}\n        time.sleep(pause)")
    assert sent(repo) == ("timer", 4)
