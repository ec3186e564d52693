"""A seeded day of articles, edits, removals and commands, for tests of what must always hold."""

import random

from tdtstream.records import commands
from tests.detection.support import analyse, angle, day, report, words


class Newsroom:
    """Drives a `Desk`, and remembers which titles it has had removed."""

    def __init__(self, desk, seed):
        self.desk, self.rng = desk, random.Random(seed)
        self.sent, self.answers, self.removed_titles = {}, [], set()
        self.steps = 0

    def step(self):
        """Do one thing, and return the titles that had been removed before it."""
        self.steps += 1
        removed_before = set(self.removed_titles)
        actions = {self.write: 12, self.reprint: 1, self.edit: 2, self.delete: 1, self.steer: 5}
        actions |= {self.take_an_angle: 4, self.resend: 0.5, self.follow: 0.1}
        [action] = self.rng.choices(list(actions), actions.values())
        action() if len(self.sent) > 5 else self.write()
        for event in self.desk.latest:
            if event["type"] == "article.removed" and event["article_id"] in self.sent:
                self.removed_titles.add(self.sent.pop(event["article_id"])["title"])
        return removed_before

    def write(self):
        self._send(self._story(f"a{self.steps}"))

    def take_an_angle(self):
        """These gather in storylines."""
        article = angle(f"storm{self.steps // 60}", self.steps, "Hurricane Zelda")
        self._send(self._story(f"a{self.steps}") | {key: article[key] for key in ("title", "text")})

    def resend(self):
        self._send(self._any_article())

    def follow(self):
        example = analyse(self._story("example")).text
        self.desk.command(commands.Follow, name="Followed", examples=(example,))

    def reprint(self):
        self._send(self._story(f"a{self.steps}") | {"text": self._any_article()["text"]})

    def edit(self):
        old = self._any_article()
        changes = self.rng.choice(
            [
                self._story(old["id"]) | {"url": old["url"]},
                {"text": old["text"] + " More follows.", "published_at": day(self.steps / 4)},
                {"url": old["url"] + "-moved"},
                {"source": "corrected"},
            ]
        )
        self._send(old | changes)

    def delete(self):
        self.desk.send({"id": self._any_article()["id"], "deleted": True})

    def steer(self):
        rng, article = self.rng, self._any_article()
        topic = self.desk.consumer.topic_of.get(("default", article["id"]), "none")
        other = rng.choice(sorted(self.desk.consumer.live or ["none"]))
        parent, other_parent = (self.desk.consumer.parents.get(i, "none") for i in (topic, other))
        earlier = rng.choice(self.answers[-4:] or ["none"])
        kind, fields = rng.choice(
            [
                (commands.Move, {"article_id": article["id"], "topic_id": other}),
                (commands.Merge, {"topic_id": topic, "into": other}),
                (commands.Split, {"topic_id": topic, "article_ids": (article["id"],)}),
                (commands.Rename, {"topic_id": topic, "headline": article["title"]}),
                (commands.Close, {"topic_id": topic}),
                (commands.Retag, {"article_id": article["id"], "tags": ("news",)}),
                (commands.TakeDown, {"article_id": article["id"]}),
                (commands.TakeDown, {"url": article["url"] + "/", "everywhere": True}),
                (commands.Join, {"topic_id": topic, "parent_id": other}),
                (commands.Leave, {"topic_id": topic}),
                (commands.RenameStoryline, {"parent_id": parent, "name": article["title"]}),
                (commands.MergeStorylines, {"parent_id": parent, "into": other_parent}),
                *[(commands.Undo, {"command_id": earlier})] * 4,
            ]
        )
        answer = self.desk.command(kind, sent_at=self.steps * 10_000.0, **fields)
        self.answers.append(answer[0]["command_id"])

    def _any_article(self):
        return self.rng.choice(list(self.sent.values()))

    def _story(self, article_id):
        article = report(f"story{self.steps // 40 + self.rng.randrange(6)}", self.steps)
        return article | {
            "id": article_id,
            "title": f"{article['title']} {words(self.steps, 1)[0]}",
            "url": f"https://news.example/{article_id}",
            "source": self.rng.choice("abcde"),
            "published_at": day(self.steps / 4 - self.rng.random()),
        }

    def _send(self, article):
        if self.desk.send(article)["type"] != "article.skipped":
            self.sent[article["id"]] = article
