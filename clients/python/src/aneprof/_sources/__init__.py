"""Gets a model's files from a path, the Hub or an MLModel to the daemon."""
