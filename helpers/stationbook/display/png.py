"""Figures as small PNG files."""

import io

from matplotlib.figure import Figure
from PIL import Image


def compact_png(figure: Figure) -> bytes:
    """The figure in its 128 most distinct colours, which takes about a third of the space."""
    full, compact = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", pil_kwargs={"compress_level": 0})
    with Image.open(full) as image:
        few = image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        few.save(compact, "png", dpi=image.info["dpi"], optimize=True)
    return compact.getvalue()
