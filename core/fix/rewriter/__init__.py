"""Edits an ML Program with coremltools. A worker runs it in the environment of `aneprof tools install`."""
