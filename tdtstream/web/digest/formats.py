"""A digest as JSON, as Markdown and as an Atom feed."""

import re
from datetime import datetime, time, timedelta
from html import escape
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement
from zoneinfo import ZoneInfo

from tdtstream.web import atom
from tdtstream.web.digest.shapes import Digest, DigestQuery, Link, Story

MEDIA_TYPES = {"json": "application/json", "markdown": "text/markdown", "atom": atom.MEDIA_TYPE}

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$#]|&(?=#?\w+;)")
#: What would break a line, or a terminal would obey.
_CONTROLS = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def render(digest: Digest, query: DigestQuery, zone: ZoneInfo, site: str | None = None) -> bytes:
    """`site` is the dashboard's address, if there is one."""
    if query.format == "atom":
        return _atom(digest, query, zone, site)
    text = (
        _markdown(digest, query, zone) if query.format == "markdown" else digest.model_dump_json()
    )
    return f"{text}\n".encode()


def _markdown(digest: Digest, query: DigestQuery, zone: ZoneInfo) -> str:
    blocks = [f"# {_plain(_name(query))}{_period(digest, zone)}", _extent(digest)]
    for rank, story in enumerate(digest.stories, 1):
        blocks.append(f"## {rank}. {_link(story.headline, story.lead.url)}")
        storyline = [f"**{_plain(story.storyline.name)}**"] if story.storyline else []
        blocks.append(" · ".join([*storyline, *map(_plain, _facts(story, zone))]))
        if story.developments:
            items = (
                f"- {_link(a.title, a.url)}{_plain(_credit(a, story))}" for a in story.developments
            )
            blocks.append("\n".join(items))
    return "\n\n".join(blocks)


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub(" ", text))


def _link(title: str, url: str | None) -> str:
    text = _plain(title).strip() or "Untitled article"
    if (address := atom.web_address(url)) is None:
        # At the start of an item, these would begin a list of their own.
        return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", text)
    return f"[{text}]({quote(address, safe='%/:?#@!$&*+,;=~')})"


def _atom(digest: Digest, query: DigestQuery, zone: ZoneInfo, site: str | None) -> bytes:
    edition = "tdtstream digest", query.stream or "", query.tag or "", query.watch or ""
    dates = (story.last_at or atom.NO_DATE for story in digest.stories)
    updated = max(dates, default=digest.until or atom.NO_DATE)
    feed = atom.new_feed(atom.id_of(*edition), _name(query), updated.isoformat())
    atom.add(feed, "subtitle", _extent(digest))
    if site:
        atom.add(feed, "link", href=f"{site}#/digest")
    for story in digest.stories:
        _add_entry(feed, story, zone, site)
    return atom.encode(feed)


def _add_entry(feed: Element, story: Story, zone: ZoneInfo, site: str | None) -> None:
    entry, updated = SubElement(feed, "entry"), story.last_at or atom.NO_DATE
    subject = story.storyline.parent_id if story.storyline else story.topic_id
    # The id changes daily, so a feed reader shows a story once a day however often it polls.
    day = f"{updated.astimezone(zone):%F}"
    atom.add(entry, "id", atom.id_of("tdtstream digest", story.stream, subject, day))
    atom.add(entry, "title", story.headline or "Untitled article")
    atom.add(entry, "updated", updated.isoformat())
    if address := atom.web_address(story.lead.url):
        atom.add(entry, "link", href=address)
    if site:
        page = f"{site}#/{'storylines' if story.storyline else 'topics'}/{quote(subject, safe='')}"
        atom.add(entry, "link", rel="related" if address else "alternate", href=page)
    facts = list(map(escape, _facts(story, zone)))
    if story.storyline:
        atom.add(entry, "category", term=subject, label=story.storyline.name)
        facts.insert(0, f"<b>{escape(story.storyline.name)}</b>")
    content = f"<p>{' · '.join(facts)}</p>"
    if story.developments:
        items = (
            atom.anchor(a.title, a.url) + escape(_credit(a, story)) for a in story.developments
        )
        content += f"<ul><li>{'</li><li>'.join(items)}</li></ul>"
    atom.add(entry, "content", content, type="html")


def _name(query: DigestQuery) -> str:
    subjects = ", ".join(filter(None, (query.stream, query.tag, query.watch)))
    return f"Top stories ({subjects})" if subjects else "Top stories"


def _period(digest: Digest, zone: ZoneInfo) -> str:
    if not (digest.since and digest.until):
        return ""
    start, last = digest.since.astimezone(zone), digest.until.astimezone(zone)
    if start.time() == (last + timedelta(seconds=1)).time() == time.min:
        return f": {' to '.join(dict.fromkeys(map(_day, (start, last))))}"
    return f": {_day(start)} {start:%H:%M} to {_day(last)} {last:%H:%M %Z}"


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _extent(digest: Digest) -> str:
    if not digest.stories:
        return "There are no articles in this period."
    stories = _count(digest.story_count, "story", "stories")
    if len(digest.stories) < digest.story_count:
        stories = f"The top {len(digest.stories)} of {stories}"
    return f"{stories}, from {_count(digest.articles, 'article')}."


def _facts(story: Story, zone: ZoneInfo) -> list[str]:
    articles = _count(story.articles, "article" if story.is_new else "new article")
    if story.sources > 1:
        articles += f" from {story.sources:,} sources"
    elif story.sources:
        articles += " from 1 source"
    if story.is_new or not story.first_at:
        return ["New", articles]
    since = f"since {_day(story.first_at.astimezone(zone))}"
    return [
        articles,
        f"{story.earlier_articles:,} earlier, {since}" if story.earlier_articles else since,
    ]


def _credit(article: Link, story: Story) -> str:
    return f" ({article.source})" if article.source and story.sources > 1 else ""


def _count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
