"""What happened to each topic besides gaining articles, and the commands that people gave."""

from msgspec import Struct

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store.database import Database

#: A command's kind, by the first event that it causes.
_COMMANDS: dict[type[events.Event], str] = {
    events.TopicFollowed: "follow",
    events.ArticleReassigned: "move",
    events.ArticleTagged: "retag",
    events.TopicMerged: "merge",
    events.TopicSplit: "split",
    events.TopicUpdated: "rename",
    events.TopicClosed: "close",
    events.ArticleRemoved: "take_down",
    events.ArticleBlocked: "take_down",
    events.StorylineUpdated: "rename_storyline",
    events.StorylineMerged: "merge_storylines",
    events.CommandUndone: "undo",
}


class Milestone(Struct, array_like=True, gc=False):
    topic: int
    at: int
    kind: str
    cause: str | None
    actor: str | None
    command_id: str | None
    other_id: str | None = None
    article_id: str | None = None
    articles: int | None = None
    importance: float | None = None


class Command(Struct, array_like=True, gc=False):
    id: str
    stream: str
    at: int
    kind: str
    actor: str | None
    topic_id: str | None
    article_id: str | None


class History:
    """The entries of one batch."""

    def __init__(self) -> None:
        self._milestones: list[Milestone] = []
        self._moves: dict[tuple[object, ...], Milestone] = {}
        self._commands: dict[str, Command] = {}
        self._removals: list[events.ArticleRemoved] = []
        self._noted_commands: set[str | None] = set()
        self._undone: list[tuple[str, str | None]] = []

    def note(
        self, topic: int, kind: str, event: events.Event, other_id: str | None = None
    ) -> Milestone:
        at, cause = int(event.time.timestamp()), getattr(event, "cause", None)
        milestone = Milestone(topic, at, kind, cause, event.actor, event.command_id, other_id)
        milestone.article_id = getattr(event, "article_id", None) or None
        milestone.importance = getattr(event, "importance", None) or None
        self._milestones.append(milestone)
        self._noted_commands.add(event.command_id)
        return milestone

    def has_noted(self, command_id: str) -> bool:
        return command_id in self._noted_commands

    def note_removal(self, event: events.ArticleRemoved) -> None:
        self._removals.append(event)
        self._noted_commands.add(event.command_id)

    def note_move(
        self, topic: int, kind: str, event: events.TopicSplit | events.ArticleReassigned, other: str
    ) -> None:
        """Articles that move together make one entry, which is the split's if there is one."""
        together = topic, other, event.command_id, event.time
        if together not in self._moves:
            self._moves[together] = self.note(topic, kind, event, other)
        if isinstance(event, events.ArticleReassigned):
            milestone = self._moves[together]
            milestone.articles = (milestone.articles or 0) + 1
            milestone.article_id = milestone.article_id or event.article_id

    def note_command(self, event: AnyEvent, kind: str | None = None) -> None:
        """`kind` tells apart the commands that begin with the same type of event."""
        if not event.command_id or type(event) not in _COMMANDS:
            return
        if event.command_id not in self._commands:
            self._commands[event.command_id] = Command(
                event.command_id,
                event.stream,
                int(event.time.timestamp()),
                kind or _COMMANDS[type(event)],
                event.actor,
                getattr(event, "topic_id", None),
                getattr(event, "article_id", None),
            )
        if isinstance(event, events.CommandUndone):
            self._undone.append((event.undone, event.actor))

    def store(self, database: Database) -> None:
        """Call it while the articles that were removed are still stored."""
        for table, kind, entries in (
            ("milestones", Milestone, self._milestones),
            ("commands", Command, list(self._commands.values())),
        ):
            columns = kind.__struct_fields__
            sql = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) SELECT * FROM given"
            database.run_on(columns, entries, sql)
        # The event names only a live topic, so the topic is taken from the stored article.
        database.run_on(
            ("stream", "id", "at", "cause", "actor", "command_id"),
            [
                (e.stream, e.article_id, int(e.time.timestamp()), e.cause, e.actor, e.command_id)
                for e in self._removals
            ],
            """INSERT INTO milestones (topic, at, kind, cause, actor, command_id, article_id)
            SELECT topic, given.at, 'removed', cause, given.actor, command_id, given.id
            FROM given CROSS JOIN names USING (stream, id) CROSS JOIN articles USING (key)""",
        )
        for sql in (
            """UPDATE commands SET undone_by = coalesce(given.actor, '')
            FROM given WHERE commands.id = given.id""",
            "DELETE FROM retags WHERE command_id IN (SELECT id FROM given)",
        ):
            database.run_on(("id", "actor"), self._undone, sql)
