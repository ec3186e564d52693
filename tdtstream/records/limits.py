"""Limits on input. They lie above real use, and keep every output well inside a Kafka record."""

#: Bytes in one record, line or row.
MAX_RECORD_BYTES = 4 * 1024 * 1024
#: Bytes in one RSS or Atom document, or one download of a feed.
MAX_FEED_BYTES = 16 * 1024 * 1024
#: Levels of objects and arrays in one record.
MAX_NESTING = 64
#: Different words, attribute names and attribute values in one piece of HTML.
MAX_HTML_PIECES = 65_000
#: Bytes, as JSON, of all the fields that one article passes through to its event.
MAX_PASS_THROUGH_BYTES = 128 * 1024
#: Characters in a tag.
MAX_TAG_LENGTH = 200
#: Numbers in the vector that a record brings.
MAX_VECTOR_LENGTH = 8192
#: Characters in each field that events repeat.
MAX_LENGTHS = {
    "url": 4096,
    "id": 4096,
    "title": 4096,
    "source": 512,
    "known_topic": 512,
    "stream": 256,
    "lang": 64,
}
#: Watches in all, and the size of each.
MAX_WATCHES = 100_000
MAX_WATCH_NAME_CHARACTERS = 200
MAX_ALL_QUERY_CHARACTERS = 32_000_000
MAX_QUERY_CHARACTERS = 32_000
MAX_QUERY_TERMS = 2_000
MAX_QUERY_NESTING = 32
