"""A reader may change a chapter's models: every cell still runs, and what it says stays true.

A chapter takes part by holding them in a dict named ``models``, in a cell tagged ``models``.
"""

import ast
import re

import pytest

from stationbook.chapter.contents import chapters, source, tags
from stationbook.display.words import name_of

EDITABLE = {key: entry for key, entry in chapters().items() if entry.cells("models")}
HIDDEN = {"remove-input", "hide-input", "hide-cell", "remove-cell"}
SHORT = {"station": "mokpo", "start": "2011", "end": "2019"}

# Losing every model at once finds any cell that needs one by name, at the cost of a single run.
KEPT = {"half": "list(models)[::-2]", "none": "[]"}
EDIT = """
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

kept_by_the_test = {kept}
print("Removed:", *(name for name in models if name not in kept_by_the_test))
models = {{name: models[name] for name in kept_by_the_test}}
for model in models.values():
    if seeds := [key for key in model.get_params() if key.endswith("random_state")]:
        model.set_params(**dict.fromkeys(seeds, 4321))
        print("Changed a setting")
models["mine"] = make_pipeline(SimpleImputer(), Ridge(alpha=3.21))
"""


@pytest.mark.slow
@pytest.mark.parametrize("kept", KEPT)
@pytest.mark.parametrize("key", EDITABLE)
def test_an_edit_leaves_every_cell_running_and_its_words_true(execute, key, kept):
    outputs = execute(key, EDIT.format(kept=KEPT[kept]), **SHORT)
    printed = "".join(output.get("text", "") for output in outputs)
    shown = [output["data"] for output in outputs if "data" in output]
    prose = [each["text/markdown"] for each in shown if "text/markdown" in each]
    prose += [each["text/plain"] for each in shown if "image/png" in each]
    words = "\n".join(prose).replace("\\", "")
    (methods,) = [line for line in words.splitlines() if "The analysis used" in line]
    page = words + "".join(each.get("text/html", "") for each in shown)

    assert "Mine" in page
    if key != "forecast":  # which states the settings of its forecaster alone
        assert "Ridge(alpha=3.21)" in page
        assert "random_state=4321" in page or "Changed a setting" not in printed
    assert not re.search(r"\b(nan|inf)\b|\b(five|six|nine|ten) (models|learners)", words)
    scored = [text for text in re.split(r"\.\s|\n", words.replace(methods, "")) if "°C" in text]
    # The forecast chapter goes on to forecast with the blend, whatever it compared first.
    for name in set(re.search(r"Removed:(.*)", printed)[1].split()) - {"blend"}:
        assert not re.search(rf"[:;] {name}, ", methods)
        named = [text for text in scored if re.search(rf"\b{name_of(name)}\b", text, re.I)]
        assert all("paper" in text for text in named), named


def names_in(cell):
    """The names that a cell reads before it sets them itself, and those that it sets."""
    nodes = list(ast.walk(ast.parse(source(cell))))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    made = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    made |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    return read - made - {n.arg for n in nodes if isinstance(n, ast.arg)}, made


@pytest.mark.parametrize("key", EDITABLE)
def test_no_visible_cell_uses_a_name_from_a_hidden_one(key):
    hidden = set()
    for cell in EDITABLE[key].notebook["cells"]:
        if cell["cell_type"] == "code":
            read, made = names_in(cell)
            if HIDDEN.isdisjoint(tags(cell)):
                assert not read & hidden, source(cell)
                hidden -= made
            else:
                hidden |= made - {"chapter", "record"}  # made beside the imports
