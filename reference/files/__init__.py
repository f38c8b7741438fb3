"""Reading tables and games, and writing results."""
