"""`casino audit` and `casino rebuild` cover the rollups, as they do every other projection."""

from django.db.models import F

from casino.celery import app
from tables.models import Total
from tables.reading.rollups import ROLLUPS


def rollup_rows():
    return [set(rollup.model.objects.values_list()) for rollup in ROLLUPS]


def test_audit_finds_and_rebuild_repairs_rollups_that_do_not_follow_from_the_events(
    played, casino, wait
):
    wait(2 * 24 * 3600, sweep=False)
    roll_up = app.tasks[app.conf.beat_schedule["rollups"]["task"]]
    roll_up.run()
    before = rollup_rows()
    assert all(before)
    assert casino("audit").status == 0
    Total.objects.update(net=F("net") + 1)
    roll_up.run()  # The damage to the totals now reaches the rollups too.
    assert rollup_rows() != before
    for rollup in ROLLUPS:
        rollup.model.objects.filter(span=rollup.spans[-1]).delete()
    ran = casino("audit")
    assert all(ran.names("[projection]", rollup.model._meta.db_table) for rollup in ROLLUPS)
    assert casino("rebuild").status == 0
    assert rollup_rows() == before
    assert casino("audit").status == 0
