-- Times are epoch seconds, and 0 stands for no date.
-- Topics and articles draw their keys from one counter, so that a row of `search` names either.
-- A change here needs the same change in the newest file of migrations/.

CREATE TABLE progress (
    origin TEXT NOT NULL,
    positions TEXT NOT NULL DEFAULT '{}',
    last_key INTEGER NOT NULL DEFAULT 0,
    last_event INTEGER NOT NULL DEFAULT 0,
    checksum INTEGER NOT NULL DEFAULT 0,
    -- Whether erased words may still lie in the search index or the write-ahead log.
    needs_scrub INTEGER NOT NULL DEFAULT 0,
    -- The last key when `name_index` was last settled.
    settled_key INTEGER NOT NULL DEFAULT 0,
    -- The id of the Kafka topic that notes every removal after `positions`.
    removals_id TEXT
);

CREATE TABLE streams (
    name TEXT PRIMARY KEY,
    seq INTEGER NOT NULL,
    clock INTEGER NOT NULL,
    live_topics INTEGER NOT NULL DEFAULT 0,
    articles INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE topics (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    stream TEXT NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    parent_id TEXT NOT NULL,
    state TEXT NOT NULL,
    headline TEXT NOT NULL,
    keywords TEXT NOT NULL,
    size INTEGER NOT NULL,
    lang TEXT,
    confirmed INTEGER NOT NULL,
    followed INTEGER NOT NULL,
    -- Whether the topic began before the first event that was read.
    partial INTEGER NOT NULL,
    trending_at INTEGER,
    merged_into TEXT,
    -- On the wall clock, for retention.
    ended_at REAL,
    -- The label as the search index takes it, if that differs.
    words TEXT,
    indexed TEXT AS (coalesce(words, headline || ' ' || keywords)),
    -- The lowest key of an article that was moved here, if that is below the topic's own. A search
    -- of live topics skips the part of the index that lies below all of theirs.
    lowest_key INTEGER,
    -- The highest key of its articles, so that one topic can be searched by itself.
    highest_key INTEGER,
    -- The last event that its size, label, parent and state reflect.
    seq INTEGER NOT NULL DEFAULT 0,
    -- That of its record. Null if it has none: see writing/archive.py.
    record_seq INTEGER,
    importance REAL NOT NULL DEFAULT 0,
    headlines TEXT NOT NULL DEFAULT '{}',
    languages TEXT,
    source_names TEXT,
    source_count INTEGER,
    known_topic TEXT,
    named INTEGER NOT NULL DEFAULT 0,
    -- Its parent on the last event, by which history sees it join or leave a storyline.
    told_parent_id TEXT
);
-- Each order carries the common filters, so that a filtered list reads no other rows.
CREATE INDEX topics_by_last ON topics (last_at, key, state, stream, first_at, size);
CREATE INDEX topics_by_first ON topics (first_at, key, state, stream);
CREATE INDEX topics_by_size ON topics (size, key, state, stream, last_at, first_at);
CREATE INDEX topics_by_trend ON topics (trending_at, key) WHERE trending_at IS NOT NULL;
CREATE INDEX topics_followed ON topics (last_at, key) WHERE followed;
-- Most topics are their own parent, and are found by id. Ids are random, so each entry in an index
-- of them dirties a page of its own.
CREATE INDEX topics_by_parent ON topics (parent_id) WHERE parent_id != id;
CREATE INDEX topics_by_end ON topics (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX topics_live ON topics (coalesce(lowest_key, key)) WHERE state = 'live';
CREATE INDEX topics_partial ON topics (stream) WHERE partial;
CREATE INDEX topics_by_survivor ON topics (merged_into) WHERE merged_into IS NOT NULL;

-- Its columns mean what those of `topics` do.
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

CREATE TABLE articles (
    key INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    id TEXT NOT NULL,
    topic INTEGER NOT NULL,
    at INTEGER NOT NULL,
    published_at TEXT NOT NULL,
    title TEXT NOT NULL,
    -- The title as the search index takes it, if that differs.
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
CREATE INDEX articles_by_topic ON articles (topic, at);
-- Searches and watches look up the topic of every match, and this is far smaller than the table.
CREATE INDEX homes ON articles (key, topic, at);
CREATE INDEX reprints ON articles (topic, duplicate_of) WHERE duplicate_of IS NOT NULL;

-- Articles by id. Ids are random, so in one large index each new one would dirty a page of its own.
-- New ones gather in a small part instead, and now and then are settled in the large one together.
CREATE TABLE name_index (
    settled INTEGER NOT NULL,
    stream TEXT NOT NULL,
    id TEXT NOT NULL,
    key INTEGER NOT NULL,
    PRIMARY KEY (settled, stream, id)
) WITHOUT ROWID;

-- Articles that cover a topic besides their own, as a roundup does.
CREATE TABLE mentions (
    article INTEGER NOT NULL,
    topic_id TEXT NOT NULL,
    share REAL NOT NULL,
    PRIMARY KEY (article, topic_id)
) WITHOUT ROWID;
CREATE INDEX mentions_by_topic ON mentions (topic_id);

-- What happened to a topic besides gaining articles. It holds no article's text.
CREATE TABLE milestones (
    topic INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    cause TEXT,
    actor TEXT,
    other_id TEXT,
    command_id TEXT,
    article_id TEXT,
    articles INTEGER,
    importance REAL
);
CREATE INDEX milestones_by_topic ON milestones (topic);
CREATE INDEX milestones_by_command ON milestones (command_id) WHERE command_id IS NOT NULL;
CREATE INDEX alerts ON milestones (at) WHERE kind = 'trending';

-- Those that were carried out.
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

-- Each topic's totals by source and by tag.
CREATE TABLE facets (
    topic INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    articles INTEGER NOT NULL,
    share REAL NOT NULL,
    PRIMARY KEY (topic, kind, name)
) WITHOUT ROWID;
CREATE INDEX topics_by_tag ON facets (name) WHERE kind = 'tag';

-- Tags that people gave, but for those undone. The view `corrections` has each article's latest.
CREATE TABLE retags (
    number INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    article_id TEXT NOT NULL,
    tags TEXT NOT NULL,
    actor TEXT,
    command_id TEXT
);
CREATE INDEX retags_by_article ON retags (stream, article_id);

-- The latest events, some to a row: see log.py.
CREATE TABLE log (
    -- The place before the row's first event.
    number INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    -- JSON arrays, by which rows are found without reading their events.
    command_ids TEXT,
    subjects TEXT NOT NULL,
    lines TEXT NOT NULL
);
CREATE INDEX log_of_commands ON log (number, command_ids) WHERE command_ids IS NOT NULL;

CREATE VIRTUAL TABLE search USING fts5 (
    words,
    content = '',
    columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
);

-- The watches of each article, by its key: see matches.py.
CREATE VIRTUAL TABLE matches USING fts5 (watches, detail = none, columnsize = 0, tokenize = ascii);
