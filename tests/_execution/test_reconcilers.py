"""What a reconciler writes in each pass, and how soon it asks for the next."""

import pytest

from tests._execution.shipping import go_file, write

SAVE = "r.Status().Update(ctx, &d)"
DONE = "return ctrl.Result{}, nil"
STAMP = "d.Status.Conditions = []appsv1.DeploymentCondition{{LastUpdateTime: metav1.Now()}}"
MANAGER = """type R struct{ client.Client }
func main() {
    manager, _ := ctrl.NewManager(nil, ctrl.Options{})
    ctrl.NewControllerManagedBy(manager).For(&appsv1.Deployment{}).Complete(&R{manager.GetClient()})
}
func (r *R) Reconcile(ctx context.Context, request ctrl.Request) (result ctrl.Result, err error) {
    var d appsv1.Deployment
    r.Get(ctx, request.NamespacedName, &d)"""
HELPERS = f"""func mark(d *appsv1.Deployment) {{ {STAMP} }}
func markIfNew(d *appsv1.Deployment) {{ if d.Generation == 1 {{ {STAMP} }} }}
func noted(at time.Time) map[string]string {{ return map[string]string{{"at": at.String()}} }}
func planned(at time.Time) map[string]string {{ return noted(cron.Every(time.Hour).Next(at)) }}
func later() (ctrl.Result, error) {{ return ctrl.Result{{RequeueAfter: 5*time.Second}}, nil }}"""


def warnings(repo, *lines):
    write(repo, {"main.go": go_file(MANAGER, *lines, "}", HELPERS)})
    return [each["code"] for each in repo.findings("--select", "KH6") if each["severity"] != "note"]


@pytest.mark.parametrize(
    ("lines", "is_woken"),
    [
        (("mark(&d)", SAVE), True),
        (("markIfNew(&d)", SAVE), False),
        ((SAVE, "mark(&d)"), False),
        (("d.Annotations = noted(time.Now())", SAVE), True),
        (("d.Annotations = planned(time.Now())", SAVE), False),
        ((f"defer func() {{ {SAVE} }}()", STAMP), True),
        (('metav1.SetMetaDataAnnotation(&d.ObjectMeta, "at", time.Now().String())', SAVE), True),
        (("old := d.Status.DeepCopy()", STAMP, f"if !reflect.DeepEqual(old, &d.Status) {{ {SAVE} }}"), True),
        (("old := d.Status.DeepCopy()", f"if !reflect.DeepEqual(old, &d.Status) {{ {STAMP}; {SAVE} }}"), False),
        ((f'for _, each := range d.Status.Conditions {{ if each.Reason == "" {{ {DONE} }} }}', STAMP, SAVE), False),
    ],
)
def test_the_time_reaches_the_object(repo, lines, is_woken):
    assert warnings(repo, *lines, DONE) == ["KH601"] * is_woken


@pytest.mark.parametrize(
    ("end", "is_requeued"),
    [
        ("return later()", True),
        ("result = ctrl.Result{RequeueAfter: 5*time.Second}; return", True),
        ("result.RequeueAfter = 5*time.Second; return result, nil", True),
        ("if d.Generation == 1 { result.RequeueAfter = 5*time.Second }; return result, nil", False),
    ],
)
def test_a_requeue_is_a_timer_wherever_it_is_set(repo, end, is_requeued):
    assert warnings(repo, SAVE, end) == ["KH602"] * is_requeued


@pytest.mark.parametrize(
    "read",
    [
        "ctrl.CreateOrUpdate(ctx, r.Client, &corev1.Secret{}, nil)",
        "fetch(r, &corev1.Service{}); fetch(r, &corev1.Secret{})",
        "fetch(r, (&corev1.Secret{}).DeepCopyObject().(client.Object))",
        "fetch(r, reflect.New(reflect.TypeOf(&corev1.Secret{}).Elem()).Interface().(client.Object))",
        "fetch(r, &corev1.Secret{}); again(r, &corev1.Secret{})",
    ],
)
def test_a_helper_that_reads_from_the_cache_starts_one_informer(repo, read):
    helpers = (
        f"func {each}(r *R, o client.Object) {{ r.Get(nil, client.ObjectKey{{}}, o) }}" for each in ("fetch", "again")
    )
    write(repo, {"main.go": go_file(MANAGER, read, DONE, "}", *helpers)})
    assert ["all secrets" in each["message"] for each in repo.findings("--select", "KH303")].count(True) == 1


@pytest.mark.parametrize(("failure", "is_requeued"), [("err != nil", False), ("true", True)])
def test_a_requeue_that_only_a_failure_fills_in_is_no_timer(repo, failure, is_requeued):
    pause = f"var after time.Duration; if {failure} {{ after = 5*time.Second }}"
    assert warnings(repo, SAVE, pause, "return ctrl.Result{RequeueAfter: after}, nil") == ["KH602"] * is_requeued


@pytest.mark.parametrize(
    ("predicate", "is_for_each"),
    [
        ("predicate.GenerationChangedPredicate{}", True),
        ('predicate.NewPredicateFuncs(func(o client.Object) bool { return o.GetName() == "a" })', False),
        ("predicate.Or(predicate.Funcs{CreateFunc: pick})", False),
    ],
)
def test_a_requeue_runs_for_each_object_that_its_predicates_let_through(repo, predicate, is_for_each):
    manager = MANAGER.replace("Deployment{})", f"Deployment{{}}, builder.WithPredicates({predicate}))")
    write(repo, {"main.go": go_file(manager, SAVE, "return later()", "}", HELPERS)})
    [finding] = repo.findings("--select", "KH602")
    assert ("for each of 10,000 deployments" in finding["message"]) == is_for_each


@pytest.mark.parametrize(
    ("period", "predicates", "end", "when"),
    [
        ("10*time.Second", "", DONE, "every 10 s for each"),
        ("10*time.Second", "", "return later()", "every 5 s for each"),
        ("time.Second", "", "return later()", "every 1 s for each"),
        ("10*time.Hour", "", DONE, "on every reconcile"),
        (
            "10*time.Second",
            ", builder.WithPredicates(predicate.GenerationChangedPredicate{})",
            DONE,
            "on every reconcile",
        ),
    ],
)
def test_a_managers_resync_is_a_timer_unless_a_predicate_drops_it(repo, period, predicates, end, when):
    manager = MANAGER.replace("manager, _ :=", f"every := {period}; manager, _ :=")
    manager = manager.replace("Options{}", "Options{SyncPeriod: &every}").replace("ment{})", f"ment{{}}{predicates})")
    write(repo, {"main.go": go_file(manager, SAVE, end, "}", HELPERS)})
    [finding] = repo.findings("--select", "KH602")
    assert when in finding["message"]


@pytest.mark.parametrize(
    ("test", "is_steady"),
    [("d.Status.Replicas > 0", False), ("d.DeletionTimestamp != nil", True), ("err != nil", True)],
)
def test_a_requeue_that_waits_for_a_pass_to_end_well_is_no_timer(repo, test, is_steady):
    assert warnings(repo, SAVE, f"if {test} {{ {DONE} }}", "return later()") == ["KH602"] * is_steady


@pytest.mark.parametrize(("every", "is_steady"), [("5*time.Second", True), ("0", False)])
@pytest.mark.parametrize(
    "end", [f"if every > 0 {{ return later() }}; {DONE}", "return ctrl.Result{RequeueAfter: every}, nil"]
)
def test_a_requeue_that_a_setting_turns_on(repo, end, every, is_steady):
    assert warnings(repo, f"every := {every}", SAVE, end) == ["KH602"] * is_steady


def test_a_reconciler_for_one_name_has_one_timer(repo):
    write(
        repo,
        {"main.go": go_file(MANAGER, f'if request.Name != "a" {{ {DONE} }}', SAVE, "return later()", "}", HELPERS)},
    )
    [finding] = repo.findings("--select", "KH602")
    assert "every 5 s, with" in finding["message"]
