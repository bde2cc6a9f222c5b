import streamlit as st

from indecision_app.present.grids import Grid
from indecision_app.study.examples import sample_file
from indecision_app.study.uploads import Upload
from indecision_app.web import pickers, planning, sheets, state, text, upload
from indecision_app.web.locker import locker

st.title("Use your own scored data", anchor=False)
held, now = locker(), state.scenario()

with st.container():
    if now.source == "file" and now.file and not held.subject:
        text.note("This link needs its file, since a link never carries data. Upload it, and the rest is restored.")
upload.uploader(
    "A row for each case, with the model's score and the true class: CSV, TSV, JSON Lines, Excel or Parquet. "
    "Use cases that the model was not trained on. With no true classes yet, you get a plan for labels. "
    "The file is dropped when you leave.",
    "scores",
    sheets.receive,
)

upload.question()
sheets.waiting()
if held.subject and held.subject.reading and held.upload:
    reading, sample = held.subject.reading, held.subject.reading.sample
    measures = {"AUC": sample.auc, "accuracy": reading.accuracy}
    quality = ", ".join(f"{name} {value:.4f}" for name, value in measures.items() if value is not None)
    text.note(f"{held.subject.title}: {reading.summary}. {quality}")
    for notice in reading.notices:
        text.warning(notice)
    if now.source != "file":
        text.note("The other pages are using the source in the sidebar. These buttons switch them to this file.")
    planning.section(held.subject)
    with st.container(horizontal=True):
        goals = {"error": "Set an error target", "types": "Limit each kind of error", "costs": "Use costs"}
        for objective, label in goals.items():
            leads = objective == "error" and not planning.leads(held.subject)
            if st.button(label, type="primary" if leads else "secondary"):
                planning.open_page(objective)
    if not (held.pending or held.returned.plan):  # a plan's sheets record how the file is read
        with st.expander("How the file is read", expanded=True):
            pickers.how_it_is_read(held.upload, reading.layout, upload.choose, "scores")
    if reading.problem_rows:
        rows = [[f"{line:,}", reason] for line, reason in reading.problem_rows]
        st.html(
            Grid(
                f"{reading.problem_count:,} rows that could not be used in full",
                ["Line", "Reason"],
                rows,
                prose=True,
            ).html()
        )
elif not held.pending:
    with st.container(horizontal=True):
        if st.button("Try it with an example file", type="primary"):
            upload.try_reading(Upload("example.csv", sample_file()))
            st.rerun()
        st.download_button("Download that file", sample_file, "example.csv", "text/csv", on_click="ignore")
    example = [["yes", "0.91"], ["no", "0.12"], ["no", "0.55"], ["yes", "0.4"]]
    note = "Other columns may stay. The example file is simulated; real data sets are under Source."
    st.html(Grid("The least that a file needs", ["truth", "score"], example, note, prose=True).html())

text.method(r"""
Columns are guessed from their names and values, and where two readings are plausible you are asked. A score may be a
probability, a percentage ($x / 100$), a logit ($1 / (1 + e^{-x})$), a column for each class, a predicted class with
its confidence, or a raw measurement. A count column lets one row stand for many cases. AUC is the chance that a
positive outscores a negative, with ties counting half.

A plan sets a tenth of the rows aside and labels a pilot among them, to see how far the scores can be trusted. That
fixes a window on the surest cases. The other labels are drawn at random inside it, and the rule is tested on those
alone, so it never passes the window's edge. The estimate runs all of this on labels made up from the scores.
""")
