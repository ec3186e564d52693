-- From format 1, which release 0.1.0 wrote.

DROP TABLE tags;

DROP INDEX topics_by_last;
CREATE INDEX topics_by_last ON topics (last_at, key, state, stream, first_at, size);

ALTER TABLE topics ADD COLUMN highest_key INTEGER;
UPDATE topics SET highest_key = (SELECT max(key) FROM articles WHERE topic = topics.key);

CREATE TRIGGER range_grown_by_new AFTER INSERT ON articles BEGIN
    UPDATE topics SET highest_key = new.key
    WHERE key = new.topic AND new.key > coalesce(highest_key, key);
END;

CREATE TRIGGER range_grown_by_moved AFTER UPDATE OF topic ON articles BEGIN
    UPDATE topics SET highest_key = new.key
    WHERE key = new.topic AND new.key > coalesce(highest_key, key);
END;
