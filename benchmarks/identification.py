"""How often an untagged article gets its language: `python -m benchmarks.identification DATA`."""

import argparse
from pathlib import Path

from benchmarks.data import read_articles
from tdtstream.settings.text import TextSettings
from tdtstream.text import TextAnalyser

CORPUS = "languages/wikinews_en_it_fr"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    articles = read_articles(parser.parse_args().data, CORPUS)
    analyser = TextAnalyser(TextSettings())
    for part, has_text in (("articles", True), ("headlines", False)):
        for name, lang in (("English", "en"), ("French", "fr"), ("Italian", "it")):
            some = [each for each in articles if each["lang"] == lang]
            texts = analyser.analyse_all(
                (each["title"], each["text"] if has_text else "", None) for each in some
            )
            right = sum(text.lang == lang for text in texts)
            print(f"| {len(some):,} {name} {part} | {right / len(some):.1%} |")


if __name__ == "__main__":
    main()
