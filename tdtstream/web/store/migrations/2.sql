-- From format 1, which release 0.1.0 wrote.

DROP TABLE tags;

DROP INDEX topics_by_last;
CREATE INDEX topics_by_last ON topics (last_at, key, state, stream, first_at, size);

ALTER TABLE topics ADD COLUMN highest_key INTEGER;
UPDATE topics SET highest_key = (SELECT max(key) FROM articles WHERE topic = topics.key);
ALTER TABLE topics ADD COLUMN seq INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD COLUMN record_seq INTEGER;
ALTER TABLE topics ADD COLUMN importance REAL NOT NULL DEFAULT 0;
ALTER TABLE topics ADD COLUMN headlines TEXT NOT NULL DEFAULT '{}';
ALTER TABLE topics ADD COLUMN languages TEXT;
ALTER TABLE topics ADD COLUMN source_names TEXT;
ALTER TABLE topics ADD COLUMN source_count INTEGER;
ALTER TABLE topics ADD COLUMN known_topic TEXT;
ALTER TABLE topics ADD COLUMN named INTEGER NOT NULL DEFAULT 0;
ALTER TABLE topics ADD COLUMN told_parent_id TEXT;
UPDATE topics SET told_parent_id = parent_id;

CREATE TABLE storylines (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    stream TEXT NOT NULL,
    seq INTEGER NOT NULL,
    record_seq INTEGER,
    state TEXT NOT NULL,
    size INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    importance REAL NOT NULL,
    merged_into TEXT,
    name TEXT NOT NULL,
    topics INTEGER NOT NULL
);
CREATE INDEX storylines_by_last ON storylines (last_at, key);
CREATE INDEX storylines_by_size ON storylines (size, key);
CREATE INDEX storylines_by_survivor ON storylines (merged_into) WHERE merged_into IS NOT NULL;

ALTER TABLE milestones ADD COLUMN command_id TEXT;
ALTER TABLE milestones ADD COLUMN article_id TEXT;
ALTER TABLE milestones ADD COLUMN articles INTEGER;
ALTER TABLE milestones ADD COLUMN importance REAL;
CREATE INDEX milestones_by_command ON milestones (command_id) WHERE command_id IS NOT NULL;
CREATE INDEX alerts ON milestones (at) WHERE kind = 'trending';

CREATE TABLE commands (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    stream TEXT NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT,
    topic_id TEXT,
    article_id TEXT,
    undone_by TEXT
);

CREATE TABLE retags (
    number INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    article_id TEXT NOT NULL,
    tags TEXT NOT NULL,
    actor TEXT,
    command_id TEXT
);
CREATE INDEX retags_by_article ON retags (stream, article_id);
INSERT INTO retags (stream, article_id, tags, actor) SELECT * FROM corrections;
DROP TABLE corrections;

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
    actor TEXT,
    lang TEXT
);
INSERT INTO articles SELECT
    key, stream, id, topic, strftime('%s', published_at), published_at, title, words, url, source,
    tags, joined, score, shared_words, duplicate_of, actor,
    (SELECT lang FROM topics WHERE topics.key = topic)
FROM old_articles;
DROP TABLE old_articles;
CREATE INDEX articles_by_topic ON articles (topic, at);
CREATE INDEX homes ON articles (key, topic);
CREATE INDEX reprints ON articles (topic, duplicate_of) WHERE duplicate_of IS NOT NULL;

-- Format 1 charted a late article at the clock, and never shrank a period.
UPDATE topics SET (first_at, last_at) = (
    SELECT min(at), max(at) FROM articles WHERE topic = topics.key AND at
) WHERE NOT partial AND EXISTS (SELECT 1 FROM articles WHERE topic = topics.key AND at);

-- Topics that shared a parent become a storyline, named after the keywords of the largest.
INSERT INTO storylines SELECT
    min(key), parent_id, stream, 0, NULL, max(state), sum(size), min(first_at), max(last_at), 0,
    NULL, '', count(*)
FROM topics WHERE state IN ('live', 'closed') GROUP BY parent_id HAVING count(*) > 1;
UPDATE storylines SET name = largest.name FROM (
    SELECT parent_id, max(size), coalesce(
        (SELECT group_concat(value, ', ') FROM json_each(keywords) WHERE key < 3), ''
    ) AS name
    FROM topics WHERE state IN ('live', 'closed') GROUP BY parent_id
) largest WHERE largest.parent_id = storylines.id;

CREATE VIRTUAL TABLE matches USING fts5 (watches, detail = none, columnsize = 0, tokenize = ascii);
