"""The routes. No request leaves anything behind that a later answer depends on, so replicas are interchangeable."""

import asyncio
import mimetypes
import threading
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import prometheus_client as prometheus
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from hyperbole_engine import Engine, InputError
from hyperbole_engine.control import Cancel

from ..api.schema import (
    Problem,
    Question,
    RewriteAnswer,
    RewriteRequest,
    ScoreAnswer,
    ScoreRequest,
    SuggestAnswer,
    SuggestRequest,
)
from ..api.turns import Turns
from .guard import Access, Gate, Limits

PAGE = Path(__file__).with_name("page")
CLIENT_GONE = 499  # nginx's number; nobody receives it.
# An environment can point FastAPI at an OpenTelemetry collector, which would get the requests that fail.
_NO_TELEMETRY: Any = dict.fromkeys(("auto_configure", "tracing", "metrics", "logs"), False)
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body cannot be read.",
        401: "The token is missing or wrong.",
        403: "The Host or Origin is not allowed.",
        409: "The request is well formed, but the span does not fit the text, or the text its format.",
        413: "The body is too long.",
        415: "The body is not declared as JSON.",
        422: "A field is wrong.",
        429: "The queue is full.",
    }.items()
}


class Service:
    """The requests in hand, of which there is a bounded number."""

    def __init__(self, max_queue: int) -> None:
        self.turns = Turns()
        self.engine: Engine | None = None
        self.loading_over = threading.Event()
        self.registry = prometheus.CollectorRegistry()
        self._max_queue, self._queued = max_queue, 0
        prometheus.ProcessCollector(registry=self.registry)
        prometheus.Gauge("hyperbole_queue_length", "Requests waiting or running.", registry=self.registry).set_function(
            lambda: self._queued
        )
        self.requests = prometheus.Counter(
            "hyperbole_requests", "Requests to /v1.", ["route", "status"], registry=self.registry
        )
        self._seconds = prometheus.Histogram(
            "hyperbole_request_seconds", "With the wait in the queue.", ["route"], registry=self.registry
        )

    async def answer(self, request: Request, question: Question) -> dict[str, Any]:
        if self._queued >= self._max_queue:
            raise HTTPException(
                429, f"the queue is full, with {self._max_queue} requests; try again", {"Retry-After": "1"}
            )

        def job(cancel: Cancel) -> dict[str, Any]:
            self.loading_over.wait()
            if not self.engine:  # The server is stopping.
                raise HTTPException(503, "the models did not load")
            return question.answer(self.engine, cancel)

        self._queued += 1
        began, result = time.monotonic(), asyncio.create_task(self.turns.do(job))
        gone = asyncio.ensure_future(request.receive())  # After the body, only a disconnection can come.
        try:
            await asyncio.wait([result, gone], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise HTTPException(CLIENT_GONE, "the client has gone")
            record = result.result()
        except InputError as error:
            raise HTTPException(409, str(error)) from None
        finally:
            self._queued -= 1
            result.cancel()
            gone.cancel()
        self.requests.labels(request.url.path, 200).inc()
        self._seconds.labels(request.url.path).observe(time.monotonic() - began)
        return record


def _explain(request: Request, error: RequestValidationError) -> HTTPException:
    """Names each field and its fault, without echoing the text."""
    if "json" not in request.headers.get("content-type", ""):
        return HTTPException(415, "send JSON, with Content-Type: application/json")
    problems = error.errors()
    detail = "; ".join(
        f"{'.'.join(map(str, p['loc'][1:])) if p['type'] != 'json_invalid' else ''}: {p['msg']}".removeprefix(": ")
        for p in problems[:5]
    )
    return HTTPException(422, detail.encode(errors="replace").decode())


def create(service: Service, access: Access) -> FastAPI:
    # FastAPI's documentation pages would load scripts from other sites.
    app = FastAPI(
        title="Hyperbole", version=version("hyperbole"), docs_url=None, redoc_url=None, telemetry=_NO_TELEMETRY
    )
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("text/html", ".html")):
        mimetypes.add_type(kind, suffix)  # Windows' registry may say otherwise, and browsers then refuse the file.
    app.add_middleware(Limits, token=access.token)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=sorted(access.origins),
        allow_methods=["GET", "POST"],
        allow_headers=["authorization"],
        allow_private_network=True,
    )
    app.add_middleware(Gate, access=access)
    documented = [Depends(HTTPBearer(auto_error=False))] if access.token else []

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    async def problem(request: Request, error: Any) -> Response:
        error = _explain(request, error) if isinstance(error, RequestValidationError) else error
        if request.url.path in ("/v1/score", "/v1/suggest", "/v1/rewrite"):
            service.requests.labels(request.url.path, error.status_code).inc()
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)

    @app.post("/v1/score", response_model=ScoreAnswer, responses=_PROBLEMS, dependencies=documented)
    async def score(body: ScoreRequest, request: Request) -> Any:
        """How likely each sentence is to exaggerate, and the spans worth flagging."""
        return await service.answer(request, body)

    @app.post("/v1/suggest", response_model=SuggestAnswer, responses=_PROBLEMS, dependencies=documented)
    async def suggest(body: SuggestRequest, request: Request) -> Any:
        """Rewrites, best first, each of one span. There may be none."""
        return await service.answer(request, body)

    @app.post("/v1/rewrite", response_model=RewriteAnswer, responses=_PROBLEMS, dependencies=documented)
    async def rewrite(body: RewriteRequest, request: Request) -> Any:
        """The whole text at a level, with its edits and the findings that were left."""
        return await service.answer(request, body)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", responses={503: {"model": Problem, "description": "The models are loading."}})
    async def readiness() -> dict[str, str]:
        """The models are loaded."""
        if not service.engine:
            raise HTTPException(503, "the models are loading")
        return {"status": "ready"}

    @app.get(
        "/metrics",
        response_class=Response,
        responses={200: {"content": {"text/plain": {}}}, 401: _PROBLEMS[401]},
        dependencies=documented,
    )
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(prometheus.generate_latest(service.registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def composer() -> Response:
        return FileResponse(PAGE / "index.html")

    app.mount("/page", StaticFiles(directory=PAGE))
    return app
