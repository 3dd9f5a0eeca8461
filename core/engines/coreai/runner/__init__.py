"""Does one launch of the coreai engine, since Core AI has an API for Python but none for C."""
