"""What the calls return, and how it prints."""
