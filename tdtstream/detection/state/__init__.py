"""What a stream remembers, and the changes through which alone it is written."""
