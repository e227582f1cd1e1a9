"""Errors over HTTP, as RFC 9457 problem documents."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from app.core.arguments.inputs import describe_problems
from app.core.errors import Invalid, OrbitError

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


def problem_response(error: OrbitError) -> Response:
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    if error.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return _response(error.status, error.code, error.detail, headers)


def _response(status: int, code: str, detail: str, headers: dict[str, str]) -> Response:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(OrbitError)
    async def refused(_request: Request, error: OrbitError) -> Response:
        return problem_response(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: ValidationError) -> Response:
        # The first part of a location says only whether it was the body, the query or the path.
        problems = [{**problem, "loc": problem["loc"][1:]} for problem in error.errors()]
        return problem_response(Invalid(describe_problems(problems)))

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        detail = f"{request.method} {request.url.path[:200]}: {error.detail}. /openapi.json lists the routes."
        return _response(error.status_code, code, detail, dict(error.headers or {}))

    @app.exception_handler(Exception)
    async def unexpected(_request: Request, _error: Exception) -> Response:
        return _response(500, "internal_error", "Orbit failed on this call. The server's log has the cause.", {})
