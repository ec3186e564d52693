"""The second stage: analysed records and commands in, events and journal entries out."""
