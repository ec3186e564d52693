"""Keeps every topic and its articles from the events, and prints each story once it is confirmed.

python consumer.py 127.0.0.1:9092 tdtstream.events
"""

import asyncio
import contextlib
import json
import sys
from dataclasses import dataclass, field

from aiokafka import AIOKafkaConsumer


@dataclass
class Topic:
    headline: str = ""
    articles: set[str] = field(default_factory=set)


class Stories:
    def __init__(self):
        self.topics = {}
        self.topic_of = {}

    def apply(self, event):
        # Any event about a topic can be the first that a consumer sees of it.
        if "headline" in event:
            self.topics.setdefault(event["topic_id"], Topic()).headline = event["headline"]
        match event["type"]:
            case "topic.new" | "topic.tracked" | "article.updated" | "article.reassigned":
                self.place(event["stream"], event["article_id"], event["topic_id"])
            case "article.removed":
                self.place(event["stream"], event["article_id"], None)
            case "topic.merged":
                for article_id in list(self.topics[event["topic_id"]].articles):
                    self.place(event["stream"], article_id, event["into"])
                del self.topics[event["topic_id"]]

    def place(self, stream, article_id, topic_id):
        if old := self.topic_of.pop((stream, article_id), None):
            self.topics[old].articles.remove(article_id)
        if topic_id:
            self.topics.setdefault(topic_id, Topic()).articles.add(article_id)
            self.topic_of[stream, article_id] = topic_id


async def main(servers, kafka_topic):
    stories = Stories()
    async with AIOKafkaConsumer(
        kafka_topic,
        bootstrap_servers=servers,
        # Without this, a consumer also sees the events of aborted transactions.
        isolation_level="read_committed",
        auto_offset_reset="earliest",
    ) as consumer:
        async for record in consumer:
            event = json.loads(record.value)
            stories.apply(event)
            if event["type"] == "topic.confirmed":
                reports = len(stories.topics[event["topic_id"]].articles)
                story = [event["time"], reports, event["headline"]]
                print(json.dumps(story, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main(*sys.argv[1:]))
