"""Rewrites that move ops onto the Neural Engine."""
