-- Views and triggers. They hold no data, so they are made anew after each migration.

-- The key of the article with each stream and id. Look articles up by id only through this.
CREATE VIEW names AS SELECT stream, id, key FROM name_index WHERE settled IN (0, 1);

CREATE VIEW corrections AS
SELECT stream, article_id, tags, actor, max(number) FROM retags GROUP BY stream, article_id;

CREATE TRIGGER topic_added AFTER INSERT ON topics BEGIN
    INSERT INTO search (rowid, words) VALUES (new.key, new.indexed);
    UPDATE streams SET live_topics = live_topics + (new.state = 'live') WHERE name = new.stream;
END;

CREATE TRIGGER topic_relabelled AFTER UPDATE OF headline, keywords ON topics
WHEN (new.headline, new.keywords) != (old.headline, old.keywords) BEGIN
    INSERT INTO search (search, rowid, words) VALUES ('delete', old.key, old.indexed);
    INSERT INTO search (rowid, words) VALUES (new.key, new.indexed);
END;

CREATE TRIGGER topic_ended AFTER UPDATE OF state ON topics WHEN new.state != old.state BEGIN
    UPDATE streams SET live_topics = live_topics + (new.state = 'live') - (old.state = 'live')
    WHERE name = new.stream;
END;

CREATE TRIGGER topic_dropped AFTER DELETE ON topics BEGIN
    INSERT INTO search (search, rowid, words) VALUES ('delete', old.key, old.indexed);
    DELETE FROM milestones WHERE topic = old.key;
    DELETE FROM mentions WHERE topic_id = old.id;
END;

-- Inserting here adds an article to a topic's facets, or with a sign of -1 takes it away.
CREATE VIEW tally (topic, source, tags, sign) AS SELECT NULL, NULL, NULL, NULL;

CREATE TRIGGER tally INSTEAD OF INSERT ON tally BEGIN
    INSERT INTO facets
    SELECT new.topic, 'source', new.source, new.sign, 0 WHERE new.source IS NOT NULL
    UNION ALL
    SELECT new.topic, 'tag', json_extract(value, '$.tag'), new.sign,
        new.sign * coalesce(json_extract(value, '$.share'), 0)
    FROM json_each(new.tags) WHERE true
    ON CONFLICT (topic, kind, name) DO UPDATE SET
        articles = articles + excluded.articles, share = share + excluded.share;
END;

CREATE TRIGGER facet_emptied AFTER UPDATE ON facets WHEN new.articles = 0 BEGIN
    DELETE FROM facets WHERE topic = new.topic AND kind = new.kind AND name = new.name;
END;

CREATE TRIGGER article_added AFTER INSERT ON articles BEGIN
    INSERT INTO search (rowid, words) VALUES (new.key, new.indexed);
    INSERT INTO tally VALUES (new.topic, new.source, new.tags, 1);
    INSERT INTO name_index VALUES (0, new.stream, new.id, new.key);
    UPDATE topics SET highest_key = new.key
    WHERE key = new.topic AND new.key > coalesce(highest_key, key);
    UPDATE streams SET articles = articles + 1 WHERE name = new.stream;
END;

CREATE TRIGGER article_retitled AFTER UPDATE OF title ON articles BEGIN
    INSERT INTO search (search, rowid, words) VALUES ('delete', old.key, old.indexed);
    INSERT INTO search (rowid, words) VALUES (new.key, new.indexed);
    DELETE FROM mentions WHERE article = old.key;
END;

CREATE TRIGGER article_changed AFTER UPDATE OF topic, source, tags ON articles BEGIN
    INSERT INTO tally VALUES (old.topic, old.source, old.tags, -1);
    INSERT INTO tally VALUES (new.topic, new.source, new.tags, 1);
    UPDATE topics SET lowest_key = new.key
    WHERE key = new.topic AND new.key < coalesce(lowest_key, key);
    UPDATE topics SET highest_key = new.key
    WHERE key = new.topic AND new.key > coalesce(highest_key, key);
END;

CREATE TRIGGER article_dropped AFTER DELETE ON articles BEGIN
    INSERT INTO search (search, rowid, words) VALUES ('delete', old.key, old.indexed);
    INSERT INTO tally VALUES (old.topic, old.source, old.tags, -1);
    DELETE FROM name_index WHERE settled IN (0, 1) AND stream = old.stream AND id = old.id;
    DELETE FROM matches WHERE rowid = old.key;
    UPDATE streams SET articles = articles - 1 WHERE name = old.stream;
    DELETE FROM mentions WHERE article = old.key;
END;
