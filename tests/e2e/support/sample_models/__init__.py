"""Makes the models that the tests use."""
