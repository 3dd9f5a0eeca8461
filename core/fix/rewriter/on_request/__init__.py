"""Rewrites that lose accuracy or change the interface."""
