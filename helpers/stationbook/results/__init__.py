"""The result files: their names and columns, who owns them, and where a chapter drafts them."""

from stationbook.results.files import read_predictions, read_scores

__all__ = ["read_predictions", "read_scores"]
