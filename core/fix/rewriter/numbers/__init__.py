"""Rewrites that keep the numbers right in float16."""
