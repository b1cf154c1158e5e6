"""The page over HTTP."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from uq_perception.errors import UQError
from uq_perception.ui.actions import Actions
from uq_perception.ui.guard import MAX_UPLOAD_MB, Guard, refusal
from uq_perception.ui.page import Json, Page

Name = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True)]
Corners = Annotated[list[float], Body(embed=True)]
Ids = Annotated[list[str], Body(embed=True, min_length=1)]


def make_app(page: Page, actions: Actions, guard: Guard) -> FastAPI:
    # Its API pages would load scripts from the internet, and a robot must not report to anyone.
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})
    app.middleware("http")(guard)

    @app.exception_handler(UQError)
    def bad_input(_request: Request, error: UQError) -> Response:
        return refusal(400, str(error))

    @app.exception_handler(RequestValidationError)
    def bad_request(_request: Request, error: RequestValidationError) -> Response:
        return refusal(400, f"{error.errors()[0]['loc'][-1]}: {error.errors()[0]['msg']}")

    @app.exception_handler(OSError)
    def bad_disk(_request: Request, error: OSError) -> Response:
        return refusal(507, f"the disk refused that ({error.strerror}); no lesson is lost")

    @app.get("/api/state")
    def state(index: Annotated[int, Query(ge=0)] = 0, held: int | None = None) -> Json:
        return page.state(index, held)

    @app.get("/api/library")
    def library() -> Json:
        return page.library() | {"upload_mb": MAX_UPLOAD_MB}

    @app.get("/api/review")
    def review(grouped: bool = False) -> Json:
        return page.review(grouped)

    @app.get("/api/shots/{shot}")
    def shot_picture(shot: int) -> Response:
        return Response(page.picture_of_shot(shot), media_type="image/jpeg")

    @app.get("/api/photos/{photo}")
    def photo_picture(photo: str) -> Response:
        return _thumbnail(page.picture_of_photo(photo))

    @app.get("/api/crops/{crop}")
    def crop_picture(crop: str) -> Response:
        return _thumbnail(page.picture_of_crop(crop))

    @app.post("/api/explain")
    def explain(shot: Number, box: Corners) -> Json:
        return page.explain(*page.selection(shot, box))

    @app.post("/api/teach")
    def teach(shot: Number, box: Corners, name: Name) -> str:
        return actions.teach(*page.selection(shot, box), name)

    @app.post("/api/upload")
    async def upload(request: Request, batch: str) -> None:
        await run_in_threadpool(actions.upload, batch, await request.body())

    @app.post("/api/upload/name")
    def add_uploads(batch: Name, count: Number, name: Name) -> str:
        return actions.add_uploads(batch, count, name)

    @app.post("/api/crops/name")
    def name_crops(ids: Ids, name: Name) -> str:
        return actions.name_crops(ids, name)

    @app.post("/api/crops/dismiss")
    def dismiss_crops(ids: Ids) -> str:
        return actions.dismiss_crops(ids)

    @app.post("/api/photos/rename")
    def rename(ids: Ids, name: Name) -> str:
        return actions.rename(ids, name)

    @app.post("/api/photos/remove")
    def remove(ids: Ids) -> str:
        return actions.remove(ids)

    @app.post("/api/classes/drop")
    def drop(names: Ids) -> str:
        return actions.set_dropped(names, True)

    @app.post("/api/classes/restore")
    def restore(names: Ids) -> str:
        return actions.set_dropped(names, False)

    @app.post("/api/caution")
    def caution(level: Name) -> str:
        return actions.set_caution(level)

    @app.post("/api/region")
    def region(corners: Corners) -> str:
        return actions.set_region(corners)

    @app.post("/api/tune")
    def tune() -> str:
        return actions.tune()

    @app.post("/api/forget-missing")
    def forget_missing() -> str:
        return actions.forget_missing()

    @app.post("/api/use")
    def use() -> str:
        return actions.use_lessons()

    @app.post("/api/undo")
    def undo(number: Number) -> str:
        return actions.undo(number)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UQError(
            f"cannot listen on {host}:{port}: {error}; give another --port or --host"
        ) from None


@contextmanager
def serving(page: Page, actions: Actions, listener: socket.socket) -> Iterator[str]:
    """On a thread, since ROS and the signals need the main one. Yields the link."""
    host, port = listener.getsockname()[:2]
    guard = Guard(host, port)
    settings = uvicorn.Config(
        make_app(page, actions, guard),
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    try:
        yield f"http://{f'[{name}]' if ':' in name else name}:{port}/{guard.query}"
    finally:
        server.should_exit = True
        thread.join()


def _thumbnail(content: bytes) -> Response:
    keep = {"Cache-Control": "private, max-age=600"}
    return Response(content, media_type="image/jpeg", headers=keep)
