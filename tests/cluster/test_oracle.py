"""The oracle's Go runner. It needs Go, and no server."""

import pytest

from lab.oracle import run_go, run_python
from lab.oracle.generate import generate
from lab.oracle.observe import Observed
from lab.oracle.project import MANIFEST, Project, manifest
from lab.oracle.render import render
from lab.oracle.trial import hold

SOURCE = """package main

import (
	"context"
	"flag"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

var every = flag.Duration("every", time.Hour, "")

func main() {
	flag.Parse()
	config, _ := rest.InClusterConfig()
	nodes, ctx := kubernetes.NewForConfigOrDie(config).CoreV1().Nodes(), context.Background()
	if _, err := nodes.List(ctx, metav1.ListOptions{}); err != nil {
		nodes.Get(ctx, "a", metav1.GetOptions{})
	}
	if os.Getenv("SCAN") != "false" {
		nodes.List(ctx, metav1.ListOptions{})
	}
	go wait.Forever(func() {
		nodes.List(ctx, metav1.ListOptions{})
		time.Sleep(5 * time.Second)
	}, *every)
	for range time.Tick(*every) {
		nodes.List(ctx, metav1.ListOptions{})
		time.Sleep(5 * time.Second)
	}
}
"""


def test_a_program_whose_rates_can_be_read():
    lines = [number for number, line in enumerate(SOURCE.splitlines(), 1) if "nodes." in line]
    files = {"main.go": SOURCE, MANIFEST: manifest(["/agent"], ["--every=10s"], {"SCAN": "false"})}

    [seen] = run_go.observe_all([Project(files, "main.go", 1800, dict.fromkeys(lines, frozenset()), frozenset(lines))])

    # A sleep adds to the period of wait.Forever, and not to that of a ticker.
    rates = [Observed("timer", 4), Observed("timer", 6)]
    assert list(seen.values()) == [Observed("start"), Observed("error"), Observed("off"), *rates]


def test_both_languages_send_at_the_same_rates():
    programs = [generate(seed) for seed in range(100)]
    in_go = run_go.observe_all([render(program, "go") for program in programs])
    in_python = run_python.observe_all([render(program, "python") for program in programs])

    for program, go, python in zip(programs, in_go, in_python, strict=True):
        expected = [(each.when, pytest.approx(each.per_minute or 0, rel=0.15)) for each in python.values()]
        assert [(each.when, each.per_minute or 0) for each in go.values()] == expected, program.seed


def test_no_rate_of_a_go_program_is_wrong_and_few_are_unknown():
    trial = hold("go", 100)
    assert trial.passed, str(trial)
