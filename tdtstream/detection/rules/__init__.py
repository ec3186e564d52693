"""Evidence in, decisions out. A rule reads the state, commits changes, and tells of them."""
