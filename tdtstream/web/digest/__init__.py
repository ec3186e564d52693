"""The digest: a period's top stories, chosen from the read model and written for a reader."""
