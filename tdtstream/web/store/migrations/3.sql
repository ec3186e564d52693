ALTER TABLE progress ADD COLUMN removals_id TEXT;

DROP INDEX homes;
CREATE INDEX homes ON articles (key, topic, at);
