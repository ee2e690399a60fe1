"""Executing chapters: what was asked for, jobs, kernels and the cluster."""
