import pytest


@pytest.fixture(scope="session")
def case(shared):
    """Finds one of the public variants of a small network, or one of the other small cases."""
    return lambda name: next(shared.glob(f"cases/*/{name}.mlpackage"))
