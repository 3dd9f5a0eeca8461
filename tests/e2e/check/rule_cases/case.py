from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

CASES = {}


@dataclass
class Case:
    code: str
    build: Callable
    needs_run: bool
    options: dict


def case(build=None, *, code=None, needs_run=False, **options):
    """Registers a function of `bad` under its name, which is the rule's code unless `code` is given.

    The options, such as the chip, go into the request.
    """
    if build is None:
        return partial(case, code=code, needs_run=needs_run, **options)
    assert build.__name__ not in CASES
    CASES[build.__name__] = Case(code or build.__name__, build, needs_run, options)
    return build
