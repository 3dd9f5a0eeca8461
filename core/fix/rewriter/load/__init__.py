"""Rewrites of forms that Core ML refuses."""
