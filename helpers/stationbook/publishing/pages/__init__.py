"""What the Sphinx extension does to pages, so that they read on a phone, offline and aloud."""

import json
from pathlib import Path
from typing import Any


def write_script(site: Path, name: str, value: Any) -> None:
    """Leave a value for ``book.js``. From ``file://`` a page loads scripts, but cannot fetch."""
    file = site / "_static" / f"{name}.js"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(f"document.currentScript.value = {json.dumps(value)};\n".encode())
