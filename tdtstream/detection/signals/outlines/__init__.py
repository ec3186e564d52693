"""What each storyline is about, in a few terms. Unlike a topic's profile, it outlives topics."""
