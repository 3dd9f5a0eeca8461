"""Finds a daemon, and talks to it."""
