"""Which articles say the same in different languages, by a sentence encoder's vectors."""
