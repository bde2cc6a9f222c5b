"""What the page's script fetches for itself, so that a drag never waits for Streamlit to run the page again."""

from functools import lru_cache
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from ..present import assets
from ..present.views.dragged import mixture_frame, phase_frame
from ..present.views.view import Surface, Track, to_json
from ..present.words import parse_number
from ..study.scenario import Scenario

WIDEST_WINDOW = 1e6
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
        return _json(frame_json(request.url.query))
    except ValueError, KeyError:
        return PlainTextResponse("There is no such frame.", 400)


@lru_cache(maxsize=256)
def frame_json(query: str) -> str:
    """The query is a link, then what is being dragged. It can name no upload."""
    asked = dict(parse_qsl(query, keep_blank_values=True))
    grip = asked.pop("grip")
    moved = [asked.pop(name) for name in ("k", "value", "low", "high")] if grip not in ("power", "cell") else []
    scenario, ignored = Scenario.from_query(asked)
    if ignored:
        raise ValueError(ignored)
    if not moved:
        return to_json(vars(phase_frame(scenario, diagram=grip == "power")))
    k, value, low, high = map(float, moved)
    if not 0 < high - low < (2000 if scenario.mixture.families[0].discrete else WIDEST_WINDOW):
        raise ValueError("the window is too wide")
    return to_json(vars(mixture_frame(scenario, grip, int(k) if abs(k) < 99 else -1, value, (low, high))))
