"""A prepared query answers as its queryset would, on whichever database the tests use."""

from contextlib import suppress

import pytest
from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction
from django.utils import timezone

from ledger.models import Player
from ledger.prepared import prepared

pytestmark = pytest.mark.django_db


def test_it_is_built_once_and_each_call_has_its_own_arguments():
    builds = []

    @prepared
    def guests(other_than, lowest):
        builds.append(1)
        found = Player.objects.filter(pk__gte=lowest, is_guest=True, email="").order_by("pk")
        return found.exclude(username=other_than).values_list("username", "is_active")

    ann, odd = [Player.objects.create(username=name, is_guest=True) for name in ("ann", "%s ?'$1")]
    Player.objects.create(username="bob")
    assert guests("ann", 0) == [(odd.username, True)]
    assert guests("", 2**40) == []
    assert guests(odd.username, ann.pk) == [("ann", True)]
    assert builds == [1]


def test_a_player_found_by_id_is_whole_and_can_be_saved():
    made = Player.objects.create(username="ann", is_guest=True, last_login=timezone.now())
    found, usual = Player.objects.get(pk=made.pk), Player.objects.filter(pk=made.pk).get()
    for field in Player._meta.concrete_fields:
        value, expected = vars(found)[field.attname], vars(usual)[field.attname]
        assert (value, type(value)) == (expected, type(expected))
    found.email = "ann@example.com"
    found.save()
    assert Player.objects.get(pk=made.pk).email == "ann@example.com"


def test_finding_by_id_still_obeys_every_condition():
    ann, group = Player.objects.create(username="ann"), Group.objects.create(name="Floor")
    for find in (
        lambda: Player.objects.get(pk=ann.pk + 1),
        lambda: Player.objects.get(pk=2**70),
        lambda: Player.objects.get(pk=ann.pk, is_staff=True),
        lambda: group.user_set.get(pk=ann.pk),
    ):
        with pytest.raises(Player.DoesNotExist):
            find()


def test_nothing_is_read_from_a_transaction_that_must_roll_back():
    with transaction.atomic():
        ann = Player.objects.create(username="ann")
        with suppress(IntegrityError):
            Player.objects.create(username="ann")
        with pytest.raises(transaction.TransactionManagementError):
            Player.objects.get(pk=ann.pk)
