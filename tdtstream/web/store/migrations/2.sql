-- From format 1, which release 0.1.0 wrote.

DROP TABLE tags;

DROP INDEX topics_by_last;
CREATE INDEX topics_by_last ON topics (last_at, key, state, stream, first_at, size);

ALTER TABLE topics ADD COLUMN highest_key INTEGER;
UPDATE topics SET highest_key = (SELECT max(key) FROM articles WHERE topic = topics.key);

CREATE TABLE name_index (
    settled INTEGER NOT NULL,
    stream TEXT NOT NULL,
    id TEXT NOT NULL,
    key INTEGER NOT NULL,
    PRIMARY KEY (settled, stream, id)
) WITHOUT ROWID;
INSERT INTO name_index SELECT 1, stream, id, key FROM articles ORDER BY stream, id;
ALTER TABLE progress ADD COLUMN settled_key INTEGER NOT NULL DEFAULT 0;

-- A table is rid of its UNIQUE only by being copied.
ALTER TABLE articles RENAME TO old_articles;
CREATE TABLE articles (
    key INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    id TEXT NOT NULL,
    topic INTEGER NOT NULL,
    at INTEGER NOT NULL,
    published_at TEXT NOT NULL,
    title TEXT NOT NULL,
    words TEXT,
    indexed TEXT AS (coalesce(words, title)),
    url TEXT,
    source TEXT,
    tags TEXT,
    joined TEXT,
    score REAL,
    shared_words TEXT NOT NULL,
    duplicate_of TEXT,
    actor TEXT
);
INSERT INTO articles SELECT
    key, stream, id, topic, at, published_at, title, words, url, source, tags, joined, score,
    shared_words, duplicate_of, actor
FROM old_articles;
DROP TABLE old_articles;
CREATE INDEX articles_by_topic ON articles (topic, at);
CREATE INDEX homes ON articles (key, topic);
CREATE INDEX reprints ON articles (topic, duplicate_of) WHERE duplicate_of IS NOT NULL;
