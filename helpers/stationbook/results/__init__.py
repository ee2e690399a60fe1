"""The results of a run: each chapter's unit, the files made from the units, and who owns them."""

from stationbook.results.reading import read_predictions, read_scores

__all__ = ["read_predictions", "read_scores"]
