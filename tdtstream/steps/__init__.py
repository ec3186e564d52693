"""The way from raw records to events, shared by the daemon, the commands and the Python API."""
