"""What the algorithms and games are, exactly, and the files that hold them."""
