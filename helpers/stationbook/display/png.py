"""Figures as small PNG files."""

import io

from matplotlib.figure import Figure
from PIL import Image


def compact_png(figure: Figure) -> bytes:
    """The figure in its 256 most distinct colours, which takes about two fifths of the space."""
    full, compact = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", pil_kwargs={"compress_level": 0})
    with Image.open(full) as image:
        few = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        few.save(compact, "png", dpi=image.info["dpi"])
    return compact.getvalue()
