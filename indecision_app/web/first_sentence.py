"""The answer's first sentence, put into the page itself so that it shows while Streamlit's script is still loading."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..present import assets
from ..present.audience import figure_words
from ..present.story import TITLE
from ..present.views import scenario_view
from ..present.views.start import start_view
from ..present.words import as_html
from ..study.presets import OBJECTIVES
from ..study.scenario import Scenario

UNWANTED = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")  # the page must come whole and plain


@lru_cache(maxsize=64)
def first_sentence(page: str, query: str) -> str:
    scenario = Scenario.from_query(dict(parse_qsl(query, keep_blank_values=True)))[0]
    if page in OBJECTIVES and scenario.source != "file":
        scenario = replace(scenario, objective=OBJECTIVES[page])
        with suppress(ValueError):
            subject = scenario.bundled_subject()
            return scenario_view(scenario, subject).frame.headline
    if not page:
        return start_view(scenario.start, figure_words(scenario), scenario.reviewer_accuracy).frame.headline
    return TITLE * (page == "learn")


def with_first_sentence(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        page = scope.get("path", "").rpartition("/")[2]
        wanted = scope.get("method") == "GET" and "text/html" in Headers(scope=scope).get("accept", "")
        if not wanted or page not in ("", "learn", *OBJECTIVES):
            await app(scope, receive, send)
            return
        sentence = await run_in_threadpool(first_sentence, page, scope["query_string"].decode("latin-1"))
        shown = f"<style>{assets.text('first.css')}</style><p id='ind-first' data-page='{page}'>{as_html(sentence)}</p>"
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        plain = [header for header in scope["headers"] if header[0] not in UNWANTED]
        await app({**scope, "headers": plain, "extensions": {}}, receive, keep)
        body = b"".join(message.get("body", b"") for message in messages).replace(
            b"</body>", f"{shown}</body>".encode()
        )
        headers = MutableHeaders(scope=messages[0])
        headers.update({"content-length": str(len(body)), "cache-control": "no-store"})
        await send(messages[0])
        await send({"type": "http.response.body", "body": body})

    return serve
