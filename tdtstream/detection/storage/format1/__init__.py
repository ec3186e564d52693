"""Snapshots and journal entries as release 0.1.0 wrote them, and their way into today's state."""
