from django.urls import path

from casino.website.rooms import actions, entering, page, past

urlpatterns = [
    path("rooms/new", entering.new_room, name="new_room"),
    path("rooms/<slug:room>", page.room, name="room"),
    path("rooms/<slug:room>/join", entering.invitation, name="invitation"),
    path("rooms/<slug:room>/rounds", past.rounds, name="room_rounds"),
    path("rooms/<slug:room>/do/<slug:action>", actions.act, name="room_action"),
    path("history/rooms", past.rooms, name="past_rooms"),
]
