"""A forecast's mechanics: its plan, its replay over the past, and issuing it."""

from stationbook.forecasting.issuing import Plan, baselines_for, issue, plan_for, predictors, replay

__all__ = ["Plan", "baselines_for", "issue", "plan_for", "predictors", "replay"]
