"""Corrections. Each becomes a command to the detector, and its events are the answer."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response

from tdtstream.records import commands
from tdtstream.records.articles import DEFAULT_STREAM
from tdtstream.records.tags import TagSpellings
from tdtstream.web.api import bodies
from tdtstream.web.api.dispatch import Dispatcher, Outcome, envelope
from tdtstream.web.api.reading import caught_up, found, known_stream
from tdtstream.web.context import Context
from tdtstream.web.store import ReadModel
from tdtstream.web.store.queries import details, history, inventory, lists, storylines
from tdtstream.web.store.queries.answers import Article

#: An undo of a command that the viewer has not seen goes to each stream, if there are few.
_MOST_STREAMS_ASKED = 20


class _Steering:
    def __init__(self, context: Context, model: ReadModel, dispatcher: Dispatcher) -> None:
        self._context = context
        self._model = model
        self._dispatcher = dispatcher
        self._carry_out = dispatcher.carry_out

    async def follow(self, body: bodies.Follow, response: Response) -> Outcome:
        """Open a topic from examples. It never expires and is never absorbed."""
        if body.new_stream or not await self._model.ask(inventory.stream_names):
            stream = body.stream or DEFAULT_STREAM
        else:
            stream = await known_stream(self._model, body.stream)
        analysed = await self._context.analyse(
            [
                p.model_copy(update={"lang": body.lang or p.lang}).article(stream)
                for p in body.examples
            ]
        )
        command = commands.Follow(
            **envelope(body, stream),
            name=body.name,
            examples=tuple(article.text for article in analysed),
            meanings=tuple(article.meaning for article in analysed),
        )
        return await self._carry_out(response, command)

    async def merge(self, topic_id: str, body: bodies.Merge, response: Response) -> Outcome:
        """Move all of a topic's articles to another. Its id then leads there."""
        topic, into = await self._topic(topic_id), await self._topic(body.into)
        head = envelope(body, _common_stream(topic, into))
        return await self._carry_out(
            response, commands.Merge(**head, topic_id=topic_id, into=into.id)
        )

    async def split(self, topic_id: str, body: bodies.Split, response: Response) -> Outcome:
        """Move some of a topic's articles to a new topic."""
        head = envelope(body, (await self._topic(topic_id)).stream)
        ids = tuple(dict.fromkeys(body.article_ids))
        return await self._carry_out(
            response, commands.Split(**head, topic_id=topic_id, article_ids=ids)
        )

    async def rename(self, topic_id: str, body: bodies.Rename, response: Response) -> Outcome:
        """Give a topic a headline that stays."""
        head = envelope(body, (await self._topic(topic_id)).stream)
        return await self._carry_out(
            response, commands.Rename(**head, topic_id=topic_id, headline=body.headline)
        )

    async def close(self, topic_id: str, body: bodies.Command, response: Response) -> Outcome:
        """Close a topic, so that it takes no more articles."""
        head = envelope(body, (await self._topic(topic_id)).stream)
        return await self._carry_out(response, commands.Close(**head, topic_id=topic_id))

    async def join(self, topic_id: str, body: bodies.Join, response: Response) -> Outcome:
        """Put a topic in a storyline, or begin one with another topic."""
        topic = await self._topic(topic_id)
        target = await self._model.ask(storylines.locate, body.parent_id) or found(
            await self._model.ask(details.locate, body.parent_id),
            body.parent_id,
            "storyline or topic",
        )
        head = envelope(body, _common_stream(topic, target))
        return await self._carry_out(
            response, commands.Join(**head, topic_id=topic.id, parent_id=target.id)
        )

    async def leave(self, topic_id: str, body: bodies.Command, response: Response) -> Outcome:
        """Take a topic out of its storyline."""
        topic = await self._topic(topic_id)
        return await self._carry_out(
            response, commands.Leave(**envelope(body, topic.stream), topic_id=topic.id)
        )

    async def rename_storyline(
        self, parent_id: str, body: bodies.RenameStoryline, response: Response
    ) -> Outcome:
        """Give a storyline a name that stays."""
        head = envelope(body, (await self._storyline(parent_id)).stream)
        return await self._carry_out(
            response, commands.RenameStoryline(**head, parent_id=parent_id, name=body.name)
        )

    async def merge_storylines(
        self, parent_id: str, body: bodies.Merge, response: Response
    ) -> Outcome:
        """Move all of a storyline's topics to another. Its id then leads there."""
        storyline, into = await self._storyline(parent_id), await self._storyline(body.into)
        head = envelope(body, _common_stream(storyline, into))
        return await self._carry_out(
            response, commands.MergeStorylines(**head, parent_id=parent_id, into=into.id)
        )

    async def move(self, body: bodies.Move, response: Response) -> Outcome:
        """Move an article to another topic."""
        topic = await self._topic(body.topic_id)
        head = envelope(body, topic.stream)
        return await self._carry_out(
            response, commands.Move(**head, article_id=body.article_id, topic_id=topic.id)
        )

    async def retag(self, body: bodies.Retag, response: Response) -> Outcome:
        """Replace an article's tags."""
        # The detector would accept any id, since it may have forgotten the article.
        article = found(
            await self._article(body.article_id, body.stream), body.article_id, "article"
        )
        in_use = (await self._model.ask(lists.filters)).tags
        command = commands.Retag(
            **envelope(body, article.stream),
            article_id=body.article_id,
            tags=TagSpellings(settled=in_use).respell(body.tags),
            previous=await self._model.ask(history.tagging, article.stream, body.article_id),
        )
        return await self._carry_out(response, command)

    async def take_down(self, body: bodies.TakeDown, response: Response) -> Outcome:
        """Remove an article, erase its text, and refuse it if it is sent again."""
        everywhere = body.stream is None or body.everywhere
        scope = await known_stream(self._model, body.stream) if body.stream else None
        url, targets = await self._doomed(body, None if everywhere else scope)
        # The detector cannot find a forgotten article by its URL, so each is named by its id.
        return await self._carry_out(
            response,
            *(
                commands.TakeDown(
                    **envelope(body, stream, number),
                    article_id=article_id,
                    url=url,
                    everywhere=everywhere and number == len(targets) - 1,
                )
                for number, (stream, article_id) in enumerate(targets)
            ),
        )

    async def undo(
        self,
        command_id: str,
        response: Response,
        body: Annotated[bodies.Command | None, Body()] = None,
    ) -> Outcome:
        """Undo a merge, split, move, rename, close or retag, or lift a takedown's ban."""
        body = body or bodies.Command()
        parts = await self._model.ask(history.parts_of, command_id)
        # The detector may know a command whose events were gone before this viewer began.
        targets = [(part.stream, part.command_id) for part in parts] or [
            (stream, command_id) for stream in await self._model.ask(inventory.stream_names)
        ]
        if not parts and not (0 < len(targets) <= _MOST_STREAMS_ASKED):
            raise HTTPException(404, f"there is no command {command_id!r}")
        return await self._carry_out(
            response,
            *(
                commands.Undo(**envelope(body, stream, number), command_id=earlier)
                for number, (stream, earlier) in enumerate(targets)
            ),
        )

    async def get_command(self, command_id: str, response: Response) -> Outcome:
        """A command's outcome. One with no events here, even an unknown one, is pending."""
        return await self._dispatcher.report(response, command_id)

    async def _doomed(
        self, body: bodies.TakeDown, scope: str | None
    ) -> tuple[str | None, list[tuple[str, str | None]]]:
        """The URL to ban, and the stream and id of each article to remove."""
        url, named = body.url, None
        if body.article_id is not None:
            named = await self._article(body.article_id, body.stream)
            if named is None:
                return None, [(await known_stream(self._model, body.stream), body.article_id)]
            url = named.url
        known = await self._model.ask(details.find_articles, scope, None, url)
        if named and {a.topic_id for a in known if a.stream == named.stream} != {named.topic_id}:
            # It has no URL, or one that other stories have too, as when a feed links to its home.
            return None, [(named.stream, named.article_id)]
        streams = await self._model.ask(inventory.stream_names)
        anywhere = body.stream or next(iter(streams), DEFAULT_STREAM)
        return url, [(a.stream, a.article_id) for a in known] or [(anywhere, None)]

    async def _topic(self, topic_id: str) -> details.Located:
        return found(await self._model.ask(details.locate, topic_id), topic_id)

    async def _storyline(self, parent_id: str) -> details.Located:
        return found(await self._model.ask(storylines.locate, parent_id), parent_id, "storyline")

    async def _article(self, article_id: str, stream: str | None) -> Article | None:
        known = await self._model.ask(details.find_articles, stream, article_id, None)
        if len(known) > 1:
            raise HTTPException(409, f"several streams have an article {article_id!r}: name one")
        return known[0] if known else None


def _common_stream(one: details.Located, other: details.Located) -> str:
    if one.stream != other.stream:
        raise HTTPException(409, "they are in different streams")
    return one.stream


def router(context: Context, model: ReadModel, dispatcher: Dispatcher) -> APIRouter:
    steering = _Steering(context, model, dispatcher)
    routes = APIRouter(
        tags=["Steering"],
        dependencies=[caught_up(model)],
        responses={202: {"model": Outcome, "description": "Not yet carried out"}},
    )
    routes.post("/topics")(steering.follow)
    routes.post("/topics/{topic_id}/merge")(steering.merge)
    routes.post("/topics/{topic_id}/split")(steering.split)
    routes.post("/topics/{topic_id}/rename")(steering.rename)
    routes.post("/topics/{topic_id}/close")(steering.close)
    routes.post("/topics/{topic_id}/join")(steering.join)
    routes.post("/topics/{topic_id}/leave")(steering.leave)
    routes.post("/storylines/{parent_id}/rename")(steering.rename_storyline)
    routes.post("/storylines/{parent_id}/merge")(steering.merge_storylines)
    routes.post("/articles/move")(steering.move)
    routes.post("/articles/retag")(steering.retag)
    routes.post("/articles/take-down")(steering.take_down)
    routes.get("/commands/{command_id}")(steering.get_command)
    routes.post("/commands/{command_id}/undo")(steering.undo)
    return routes
