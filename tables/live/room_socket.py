"""`/ws/rooms/ID`: lets a member or a watcher follow a room. It takes no messages."""

from django.http import HttpRequest
from starlette.websockets import WebSocket

from tables.live import handshake
from tables.live.credentials import Credential
from tables.live.follower import Follower
from tables.live.frames import Frames
from tables.live.room_hub import RoomHub
from tables.rooms.views import look_at_room


async def serve_room_socket(socket: WebSocket, room: str, hub: RoomHub) -> None:
    def let_in(request: HttpRequest, caller: Credential | None) -> Follower:
        view, viewer = look_at_room(room, request, caller.player if caller else None)
        credential = handshake.credential_of(viewer, request, caller)
        return Follower(Frames.of(socket.scope), credential, viewer, view)

    await handshake.serve(socket, let_in, hub.following)
