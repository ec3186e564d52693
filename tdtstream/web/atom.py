"""The parts that every Atom feed here has."""

import re
from datetime import UTC, datetime
from html import escape
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

MEDIA_TYPE = "application/atom+xml"
NO_DATE = datetime.fromtimestamp(0, UTC)

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


def new_feed(id_: str, title: str, updated: str) -> Element:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    add(feed, "id", id_)
    add(feed, "title", title)
    add(feed, "updated", updated)
    add(SubElement(feed, "author"), "name", "tdtstream")
    return feed


def add(parent: Element, tag: str, text: str = "", **attributes: str) -> None:
    plain = {name: _NOT_IN_XML.sub("\ufffd", value) for name, value in attributes.items()}
    SubElement(parent, tag, plain).text = _NOT_IN_XML.sub("\ufffd", text)


def encode(feed: Element) -> bytes:
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def id_of(*parts: str) -> str:
    return uuid5(NAMESPACE_URL, "\0".join(parts)).urn


def web_address(url: str | None) -> str | None:
    """Only http and https URLs become links."""
    return url if url and _WEB_ADDRESS.fullmatch(url) else None


def anchor(title: str, url: str | None) -> str:
    """HTML for an article's title."""
    text, address = escape(title or "Untitled article"), web_address(url)
    return f'<a href="{escape(address)}">{text}</a>' if address else text
