"""A player who plays over REST or the socket, for the soak and the benchmarks."""

import random
import uuid
from typing import Any, Self

import aiohttp

Json = dict[str, Any]


WEIGHTS = {"hit": 3, "stand": 5, "double": 1, "split": 5, "insure": 1, "pass": 2, "surrender": 1}


class ApiPlayer:
    """One player at one table, over REST or over the socket."""

    view: Json

    def __init__(self, http: aiohttp.ClientSession, token: str) -> None:
        self.http, self.headers = http, {"Authorization": f"Token {token}"}
        self.socket: aiohttp.ClientWebSocketResponse | None = None

    async def call(self, method: str, path: str, body: Json | None = None) -> Json:
        async with self.http.request(
            method, f"/api/v1/{path}", json=body, headers=self.headers
        ) as response:
            answer: Json = await response.json()
        return answer

    async def sit(self, *, game: str = "", table: str = "", socket: bool = False) -> Self:
        opening = (
            self.call("GET", f"tables/{table}")
            if table
            else self.call("POST", "tables", {"game": game})
        )
        self.view = await opening
        if socket:
            self.socket = await self.http.ws_connect(
                f"/ws/tables/{self.view['table']}", headers=self.headers
            )
            self.view = (await self.socket.receive_json())["view"]
        return self

    async def sit_in_room(self, room: str) -> tuple[str, int]:
        """Goes to the player's own table in a room, and returns it with their spot."""
        table = (await self.call("GET", f"rooms/{room}"))["table"]
        await self.sit(table=table)
        you = self.view["you"]["player"]
        [spot] = [each["spot"] for each in self.view["reserved"] if each["player"] == you]
        return table, spot

    async def send(self, command: Json) -> Json:
        command = {"id": uuid.uuid4().hex, "version": self.view["version"]} | command
        reply: Json
        if self.socket:
            await self.socket.send_json(command)
            while (reply := await self.socket.receive_json()).get("id") != command["id"]:
                pass
        else:
            reply = await self.call("POST", f"tables/{self.view['table']}/commands", command)
        self.view = reply.get("view") or self.view
        return reply

    def has_decision(self) -> bool:
        you = self.view["you"]
        is_ready = self.view["phase"] == "betting" and you["held"] and "deal" not in you["legal"]
        return bool(you["legal"]) and not is_ready

    def next_command(self, bets: dict[str, int]) -> Json:
        legal = self.view["you"]["legal"]
        if "deal" in legal:
            return {"type": "deal"}
        if "bet" in legal:
            return {"type": "bet", "bets": bets, "client_seed": uuid.uuid4().hex}
        return {"type": random.choices(legal, [WEIGHTS[move] for move in legal])[0]}

    async def step(self) -> None:
        reply = await self.send(self.next_command({"1": 100}))
        if "error" in reply:
            raise RuntimeError(reply["error"])


def client(port: int) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        f"http://127.0.0.1:{port}", connector=aiohttp.TCPConnector(limit=0)
    )
