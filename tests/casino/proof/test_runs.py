from functools import partial

import pytest
from django.utils import timezone

from casino.proof import runs, tasks
from casino.proof.export import checkpoint_lines
from casino.proof.models import AuditRun
from casino.proof.runs import last_finished_audit
from casino.proof.tasks import start_audit
from ledger.models import Event, Wallet
from tables.models import Incident


@pytest.fixture
def children(monkeypatch, casino):
    """The work that tasks would give to a child, since no other process can see the test's rows."""
    started = []
    for name in ("in_child", "in_background"):
        monkeypatch.setattr(tasks, name, lambda *call: started.append(partial(*call)))
    return started


def test_an_audit_leaves_its_result_and_a_failed_one_an_incident(played, casino):
    casino("audit")
    run = last_finished_audit()
    assert (run.state, run.percent, run.rounds) == ("passed", 100, 3)
    assert (run.events_total, Incident.objects.count()) == (Event.objects.count(), 0)
    Wallet.objects.update(balance=1)
    casino("audit")
    run = last_finished_audit()
    assert (run.state, [fault.stream for fault in run.faults]) == ("failed", [played.wallet])
    assert played.wallet in Incident.objects.get(kind="audit_failed").detail


def test_only_one_audit_runs_in_the_background_but_a_dead_one_blocks_none(
    played, wait, casino, children
):
    first = start_audit(played.id)
    assert start_audit(played.id) is None
    assert casino("audit").status == 0
    tasks.run_audit(first.pk)
    wait(121)
    assert first.state == "abandoned"
    assert start_audit(played.id) == AuditRun.objects.latest("id") != first
    children.pop()()  # The first audit's child starts too late, and must do nothing.
    assert AuditRun.objects.get(pk=first.pk).result == "abandoned"


def test_a_night_has_one_audit_however_often_it_is_asked_for(db, casino):
    assert tasks.nightly_audit()
    assert tasks.nightly_audit()
    assert (AuditRun.objects.get().origin, AuditRun.objects.get().state) == ("nightly", "passed")


def test_the_first_night_is_complete_and_the_next_checks_a_slice(db, children, casino):
    for _ in range(2):
        AuditRun.objects.update(night=None)
        tasks.nightly_audit()
    first, second = AuditRun.objects.order_by("id")
    assert (first.kind, second.kind) == ("complete", "rolling")
    assert "for slice 1 of 28" in second.coverage[1]


def test_a_silent_audit_is_started_again_by_one_worker_and_only_so_often(db, children, wait):
    tasks.run_audit(runs.register(AuditRun.Origin.NIGHTLY).pk)
    tasks.restart_audits()
    assert len(children) == 1
    for started in (2, 3, 3):
        wait(21)
        tasks.restart_audits()
        tasks.restart_audits()
        assert len(children) == started


def test_an_audit_whose_task_reached_no_worker_is_started_once_and_without_a_wait(db, children):
    """Without Redis, a task never leaves the process that sent it."""
    run = start_audit(None)
    tasks.restart_audits()
    assert len(children) == 1
    tasks.restart_audits()
    tasks.run_audit(run.pk)
    assert len(children) == 1


def test_a_nightly_audit_whose_process_died_is_tried_again(db, children, wait):
    runs.register(AuditRun.Origin.NIGHTLY, night=timezone.localdate())
    assert not tasks.nightly_audit()
    wait(15 * 60)
    assert tasks.nightly_audit()
    assert [run.result for run in AuditRun.objects.order_by("id")] == ["abandoned", "passed"]


def test_a_long_backlog_is_signed_in_a_child_process(played, children, monkeypatch):
    monkeypatch.setattr(tasks, "MOST_EVENTS_IN_THE_WORKER", 10)
    tasks.checkpoint()
    assert not list(checkpoint_lines())
    children.pop()()
    assert list(checkpoint_lines())
