import json
from functools import cache
from importlib.resources import files

from tdtstream.settings import Settings
from tdtstream.tagging import Example, train
from tdtstream.text import TextAnalyser

SAMPLE = files("tdtstream") / "sample" / "news.jsonl"
#: The last version of each.
ARTICLES = [*{a["id"]: a for a in map(json.loads, SAMPLE.read_bytes().splitlines())}.values()]
METHODS = ["default", "pmm", "pdmm", "nbm", "ebm"]

MATCH = (
    "The striker scored twice as the champions won the cup final, and the coach praised the team."
)
VOTE = "Parliament passed the bill after a vote, and the opposition party called for an election."
RECIPE = "Whisk two eggs with sugar and butter, add the flour and bake until golden."
QUAKE = "地震で住宅が倒壊し、住民が避難した。"


@cache
def _analyser():
    return TextAnalyser(Settings().text)


def text(body, title="", lang="en"):
    return _analyser().analyse(title, body, lang)


def examples(lang=None):
    return [
        Example(each["id"], analysed, tuple(each["tags"]))
        for each in ARTICLES
        if (analysed := text(each["text"], each["title"], each.get("lang")))
        and lang in (None, analysed.lang)
    ]


def trained(given, **settings):
    return train(given, Settings(tagger=settings))


def names(tagger, body, lang="en"):
    (tagging,) = tagger.tag([text(body, lang=lang)])
    return [tag.tag for tag in tagging.tags]
