"""The rows that a batch of events adds or alters, and the few statements that store them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from tdtstream.records.analysed import Tag
from tdtstream.records.events import AnyEvent
from tdtstream.web.store.database import Database, given, to_json
from tdtstream.web.store.writing.history import History
from tdtstream.web.store.writing.rows import ArticleName, ArticleRow, Move, TopicRow

#: Ends an ``UPDATE articles`` of the articles that ``given`` names. The subquery is kept whole,
#: since SQLite would otherwise start the join from `articles`, and read them all.
_OF_GIVEN_ARTICLES = """FROM (
    SELECT given.*, key FROM given CROSS JOIN names USING (stream, id) LIMIT -1 OFFSET 0
) AS given WHERE articles.key = given.key"""


@dataclass
class Changes:
    """Each dictionary holds only the latest change to a row, so rows can be stored in any order."""

    events: list[AnyEvent] = field(default_factory=list)
    #: The time of each stream's last event.
    clocks: dict[str, datetime] = field(default_factory=dict)
    #: Streams of which there are records, and no events.
    untold_streams: set[str] = field(default_factory=set)
    articles: dict[ArticleName, ArticleRow] = field(default_factory=dict)
    moves: dict[ArticleName, Move] = field(default_factory=dict)
    #: Tags for articles that an earlier batch stored.
    taggings: dict[ArticleName, list[Tag]] = field(default_factory=dict)
    #: Each is a stream, an article's id, its tags, an actor and a command's id.
    retags: list[tuple[str, str, list[str], str | None, str]] = field(default_factory=list)
    mentions: dict[ArticleName, list[tuple[str, float]]] = field(default_factory=dict)
    history: History = field(default_factory=History)
    #: By a merged topic's key, in order: its last headline, and the topic that absorbed it.
    merges: dict[int, tuple[str, TopicRow]] = field(default_factory=dict)
    #: The keys of the topics that articles were moved to or from.
    reshaped: set[int] = field(default_factory=set)

    def store_streams(self, database: Database, seqs: Mapping[str, int]) -> None:
        database.run_on(
            ("name", "seq", "clock"),
            [(name, seqs[name], int(clock.timestamp())) for name, clock in self.clocks.items()],
            """INSERT INTO streams (name, seq, clock) SELECT * FROM given WHERE true
            ON CONFLICT (name) DO UPDATE SET seq = excluded.seq, clock = excluded.clock""",
        )
        untold = [(name,) for name in self.untold_streams]
        sql = "INSERT OR IGNORE INTO streams (name, seq, clock) SELECT name, 0, 0 FROM given"
        database.run_on(("name",), untold, sql)

    def deserted(self, database: Database) -> set[int]:
        """The topics that lose an article with no event that says so.

        That happens if the detector forgets an article, gets it again, and puts it elsewhere.
        """
        placed = [(*name, article.topic) for name, article in self.articles.items()]
        sql = f"""{given(("stream", "id", "home"))} SELECT topic AS found
            FROM given CROSS JOIN names USING (stream, id) CROSS JOIN articles USING (key)
            WHERE topic != home"""
        return set(database.column(sql, {"given": to_json(placed)}))

    def store(self, database: Database) -> None:
        """The streams and the topics must have been stored."""
        self._store_articles(database)
        self._store_tags(database)
        self.history.store(database)
        self._store_merges(database)
        database.run_on(
            ("name",),
            [(name,) for name in self.untold_streams],
            """UPDATE streams SET clock = coalesce(
                (SELECT last_at FROM topics WHERE stream = name ORDER BY last_at DESC), 0
            ) WHERE name IN given""",
        )

    def _store_articles(self, database: Database) -> None:
        replaced = "topic", "at", "published_at", "title", "words", "url", "source", "lang"
        reasons = "joined", "score", "shared_words", "duplicate_of", "actor"
        assignments = [f"{name} = excluded.{name}" for name in replaced] + [
            f"{name} = iif(excluded.joined IS NULL, {name}, excluded.{name})" for name in reasons
        ]
        database.run_on(
            ArticleRow.__struct_fields__,
            self.articles.values(),
            f"""INSERT INTO articles ({", ".join(ArticleRow.__struct_fields__)})
            SELECT coalesce(names.key, given.key), {", ".join(ArticleRow.__struct_fields__[1:])}
            FROM given LEFT JOIN names USING (stream, id) WHERE true
            ON CONFLICT (key) DO UPDATE
            SET {", ".join(assignments)}, tags = coalesce(excluded.tags, tags)""",
        )
        database.run_on(
            Move.__struct_fields__,
            self.moves.values(),
            f"""UPDATE articles
            SET topic = given.topic, joined = coalesce(cause, joined),
                actor = iif(cause IS NULL, articles.actor, given.actor),
                score = iif(cause IS NULL, score, NULL),
                shared_words = iif(cause IS NULL, shared_words, '[]')
            {_OF_GIVEN_ARTICLES}""",
        )
        database.run_on(
            ("stream", "id", "topic_id", "share"),
            [(*name, *share) for name, shares in self.mentions.items() for share in shares],
            """INSERT OR REPLACE INTO mentions
            SELECT key, topic_id, share FROM given CROSS JOIN names USING (stream, id)""",
        )

    def _store_tags(self, database: Database) -> None:
        database.run_on(
            ("stream", "id", "tags"),
            [(*name, tags) for name, tags in self.taggings.items()],
            f"UPDATE articles SET tags = given.tags {_OF_GIVEN_ARTICLES}",
        )
        columns = "stream", "article_id", "tags", "actor", "command_id"
        sql = f"INSERT INTO retags ({', '.join(columns)}) SELECT * FROM given"
        database.run_on(columns, self.retags, sql)

    def _store_merges(self, database: Database) -> None:
        for old, (headline, into) in self.merges.items():
            # History names what came in by an article, so that a takedown leaves nothing there.
            database.run(
                """UPDATE milestones SET article_id = coalesce(
                    (SELECT id FROM articles WHERE topic = :old AND title = :headline),
                    (SELECT id FROM articles WHERE topic = :old ORDER BY at)
                ) WHERE topic = :into AND kind = 'absorbed' AND article_id IS NULL
                    AND other_id = (SELECT id FROM topics WHERE key = :old)""",
                old=old,
                into=into.key,
                headline=headline,
            )
            for sql in (
                "UPDATE articles SET topic = :into WHERE topic = :old",
                "UPDATE milestones SET topic = :into WHERE topic = :old AND kind = 'trending'",
            ):
                database.run(sql, old=old, into=into.key)
