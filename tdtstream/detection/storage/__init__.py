"""A detector's state as bytes: snapshots of the whole, and a journal of the changes since."""
