"""The example notebook runs as it is written."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

DOCS = Path(__file__).parents[2] / "docs"


def test_the_notebook_runs_and_draws_a_timeline():
    notebook = NotebookClient(nbformat.read(DOCS / "examples" / "stories.ipynb", 4)).execute()

    shown = [
        output.data
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.output_type == "execute_result"
    ]
    assert " storylines" in shown[1]["text/html"]
    assert shown[1]["text/html"].count("<circle") > 50
    assert "Our lead story" in shown[-1]["text/plain"]
