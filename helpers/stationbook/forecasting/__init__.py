"""A forecast's mechanics: its plan, its replay over the past, issuing it, guidance and chances."""

from stationbook.evaluation.misdated import running_early
from stationbook.forecasting.chances import chance, verify
from stationbook.forecasting.guidance import corrected, read_guidance
from stationbook.forecasting.issuing import issue
from stationbook.forecasting.planning import Plan, baselines_for, plan_for
from stationbook.forecasting.replaying import predictors, replay

__all__ = [
    "Plan",
    "baselines_for",
    "chance",
    "corrected",
    "issue",
    "plan_for",
    "predictors",
    "read_guidance",
    "replay",
    "running_early",
    "verify",
]
