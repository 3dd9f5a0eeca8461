"""Measures aneprof beside its peers. Run by `./dev bench`; docs/performance.md has the method."""
