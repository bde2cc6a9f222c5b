"""Navigation and shell. Start it with `streamlit run app.py`."""

import streamlit as st

from indecision_app.widgets import shell, state
from indecision_app.widgets.locker import sweeping
from indecision_app.widgets.sidebar import sidebar

PAGES = {
    "": {
        "start": "Start",
        "learn": "Learn",
        "your_data": "Your data",
        "error_target": "Error target",
        "error_types": "Two errors",
        "costs": "Costs",
        "sign_off": "Sign off",
    },
    "Theory": {"phase": "Phase diagram", "learning": "Learning from data", "plane": "Costs that vary"},
}
WITHOUT_SOURCE = ("", "learn", "phase", "plane")


def main() -> None:
    st.set_page_config("Indecision", "🤷", layout="wide", initial_sidebar_state=290)
    pages = {
        section: [st.Page(f"pages/{name}.py", title=title, default=name == "start") for name, title in titles.items()]
        for section, titles in PAGES.items()
    }
    page = st.navigation(pages, position="top")
    shell.style()
    state.read_link(page.url_path)
    shell.enter(page.url_path)
    if page.url_path not in WITHOUT_SOURCE:
        sidebar(page.url_path)
    shell.notices(page.url_path)
    state.write_link()
    page.run()


app = st.App(main, routes=[shell.plotly_route()], lifespan=sweeping)

if __name__ == "__main__":
    main()
