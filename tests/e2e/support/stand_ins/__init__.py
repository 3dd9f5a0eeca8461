"""Stands in for what the tests cannot have, such as a Mac, or makes what they have misbehave."""
