"""Turns the arguments of a call into requests."""
