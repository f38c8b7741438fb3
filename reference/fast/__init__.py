"""The textbook rules on long tables, a block of rounds at a time. Property tests hold them to `algorithms`."""
