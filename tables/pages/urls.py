from django.urls import path

from tables.live.lanes import ODDS, in_lane
from tables.pages import live, practice, replay, screen

urlpatterns = [
    path("practice", in_lane(ODDS, practice.practice), name="practice"),
    path("practice/results/<int:player>", practice.keep_result, name="course-result"),
    path("tables/<slug:table>", live.table, name="table"),
    path("tables/<slug:table>/still", live.still, name="table-still"),
    path("tables/<slug:table>/reasons", live.stop_reasons),
    path("tables/<slug:table>/automatic", live.automatic),
    path("rooms/<slug:room>/screen", screen.screen, name="room_screen"),
    path("rounds/<slug:round>/ending", live.ending),
    path("rounds/<slug:round>", replay.replay, name="replay"),
    path("rounds/<slug:round>/coach", in_lane(ODDS, replay.counter_remarks)),
    path("rounds/<slug:round>/share", replay.share, name="share-round"),
    path("rounds/<slug:round>/share/revoke", replay.revoke, name="revoke-share"),
]
