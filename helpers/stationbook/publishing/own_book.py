"""An editable copy of the book."""

from pathlib import Path

from stationbook.errors import InputError
from stationbook.paths import SOURCES
from stationbook.results.owned import OwnedFolder, files_in, write_whole

# The templates and the bundled stations go with the package's version, so they stay in it.
COPIED = ("_config.yml", "_toc.yml", "book", "notebooks", "data/paper_figures.csv")
LEFT_OUT = ("book/templates/", "__pycache__/", "/.")
ADDED = {
    "jupytext.toml": (
        'formats = "notebooks//ipynb,notebooks//py:percent"\n'
        'notebook_metadata_filter = "stationbook,kernelspec,-jupytext"\n'
    ),
    ".gitignore": "_build/\n.ipynb_checkpoints/\n",
}


def write_book(folder: Path) -> None:
    """Copy the stock book into a folder. If that would replace any file, write nothing."""
    names = [f"{top}/{name}" for top in COPIED for name in files_in(SOURCES / top)]
    names += [name for name in COPIED if (SOURCES / name).is_file()]
    wanted = [name for name in names if not any(part in name for part in LEFT_OUT)]
    contents = {name: (SOURCES / name).read_bytes() for name in wanted}
    contents |= {name: text.encode() for name, text in ADDED.items()}
    if (folder / ".gitignore").exists():
        del contents[".gitignore"]
    for name in OwnedFolder(folder).theirs(contents):
        if not (folder / name).is_file() or (folder / name).read_bytes() != contents[name]:
            raise InputError(
                f"{folder / name} is already there, and will not be replaced. "
                "Choose another folder."
            )
    for name, content in contents.items():
        write_whole(folder / name, content)
