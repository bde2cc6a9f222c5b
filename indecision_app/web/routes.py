"""What the page's script fetches for itself, so that a drag never waits for Streamlit to run the page again."""

from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from ..present import assets
from ..present.views.view import Surface, Track
from ..present.words import parse_number
from .frame_maker import FrameMaker

FRAMES = FrameMaker()
# A track may describe an upload. Only its visitor knows its serial, and it goes when the upload does.
TRACKS: WeakValueDictionary[str, Track | Surface] = WeakValueDictionary()


def routes() -> list[Route]:
    senders = {"plotly.min.js": _plotly, "indecision-track": _track, "indecision-frame": _frame}
    return [Route(f"/{{base:path}}{name}", send) for name, send in senders.items()]


def _plotly(_: Request) -> Response:
    """From its wheel, so that no page makes an outside request."""
    return FileResponse(
        assets.plotly_script(), media_type="text/javascript", headers={"Cache-Control": "max-age=86400"}
    )


def _json(text: str) -> Response:
    # On a connection that stays open, Streamlit's socket holds a body back 40 ms for the header's acknowledgement.
    return Response(text, media_type="application/json", headers={"Cache-Control": "no-store", "Connection": "close"})


def _track(request: Request) -> Response:
    track = TRACKS.get(request.query_params.get("serial", ""))
    return _json(track.json if isinstance(track, Track) else "null")


def _frame(request: Request) -> Response:
    asked = request.query_params
    try:
        if isinstance(surface := TRACKS.get(asked.get("serial", "")), Surface):
            return _json(surface.json(*(parse_number(asked[axis], in_percent=True) for axis in "xy")))
        return _json(FRAMES.frame(request.url.query))
    except ValueError, KeyError, BrokenPipeError:
        return PlainTextResponse("There is no such frame.", 400)
