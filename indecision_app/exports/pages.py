"""HTML that needs no server: boards with all their frames, in a page with its own styles and scripts."""

from dataclasses import replace

from ..present import assets
from ..present.views.view import BoardData, View, to_json
from ..present.words import as_html

START = '<!doctype html><html lang="en"><head><meta charset="utf-8">'
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def page(title: str, body: str, *, plotly: bool = False, site: bool = False) -> str:
    """Make a whole page from a `title` and a `body` in HTML. Only charts that do not lead need `plotly`."""
    scripts = [assets.text(*assets.BOARD, "standing.js")]
    if plotly:
        scripts.insert(0, assets.plotly_script().read_text(encoding="utf-8"))
    return (
        f'{START}<meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<title>{title}</title><style>{assets.text('parts.css', 'report.css')}</style></head>"
        f'<body class="{"ind-site" if site else "ind-report"}"><main>{body}</main>'
        f"{''.join(f'<script>{script}</script>' for script in scripts)}</body></html>"
    )


def board_html(view: View) -> str:
    """Write a view as a board, and as plain HTML too, for a reader or a mail program that runs no script."""
    lines = (
        [view.frame.standing, *view.chips, *view.frame.details, *view.warnings, *view.notes]
        if not view.controls
        else []
    )
    lines += [note["text"] for chart in view.charts if chart.name == "flow" for note in chart.notes]
    words = f'<p class="ind-headline">{as_html(view.frame.headline)}</p>' + "".join(
        f"<p>{as_html(line)}</p>" for line in lines if line
    )
    tables = "".join(grid.html() for grid in view.grids)
    return holder(replace(view, grids=[]).data(whole=True), words) + tables


def holder(data: BoardData, fallback: str = "") -> str:
    """Embed a board's data for the page's script to draw. `fallback` is the HTML that shows until then."""
    inert = to_json(data).replace("<", "\\u003c")
    return f'<div class="ind-holder"><script type="application/json">{inert}</script>{fallback}</div>'
