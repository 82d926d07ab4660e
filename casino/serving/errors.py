"""Refusals that are made before a request reaches Django, in the shape of the API's."""

from starlette.responses import JSONResponse


def error(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)


def unavailable() -> JSONResponse:
    return error(503, "unavailable", "The casino cannot answer just now. Try again shortly.")
