"""The plain data that flows between the parts: articles, analysed records, commands and events."""
