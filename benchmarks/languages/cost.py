"""The encoder's speed, and the detector's as its topics grow. All times are CPU time."""

import json
import subprocess
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.detection.corpora import SETTINGS, Options, print_table, read
from tdtstream.detection import Detector
from tdtstream.encoder import load_encoder, opening
from tdtstream.encoder.encoder import MAX_TOKENS
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import InputRecord
from tdtstream.settings.encoder import EncoderSettings
from tdtstream.steps.analyser import Analyser

SIZES = (1_000, 10_000, 30_000, 100_000)
PROBES, DIMENSIONS, COSINE = 500, 384, 0.8
TIMED_TEXTS = 400


def measure_growth(options: Options) -> None:
    """Made-up English stories, each told once, and then French reports on any of them."""
    rng, analyser = np.random.default_rng(0), Analyser(SETTINGS)
    sizes = [size for size in SIZES if size <= (options.articles or size)]
    stories = rng.standard_normal((max(sizes), DIMENSIONS), np.float32)

    def reports(lang: str, vectors: np.ndarray) -> list[Analysed]:
        letters = rng.integers(ord("a"), ord("z"), (len(vectors), 20, 8), np.uint8)
        articles = (
            {"title": b" ".join(map(bytes, words)).decode(), "lang": lang, "vector": v.tolist()}
            for words, v in zip(letters, vectors, strict=True)
        )
        results = analyser.analyse([InputRecord(json.dumps(each).encode()) for each in articles])
        return [each for each in results if isinstance(each, Analysed)]

    plain, meaning, rows, topics = Detector(SETTINGS.detector), Detector(SETTINGS.detector), [], []
    for size in sizes:
        while len(topics) < size:
            for article in reports("en", stories[len(topics) : len(topics) + 1000]):
                plain.process(replace(article, meaning=None))
                topics.append(getattr(meaning.process(article)[0], "topic_id", None))
        chosen = rng.choice(size, PROBES, replace=False)
        noise = rng.standard_normal((PROBES, DIMENSIONS)) * (1 - COSINE**2) ** 0.5
        probes = reports("fr", COSINE * stories[chosen] + noise)
        bare = [replace(each, meaning=None) for each in probes]
        started = time.process_time()
        for article in bare:
            plain.process(article)
        between = time.process_time()
        found = [getattr(meaning.process(article)[0], "topic_id", None) for article in probes]
        times = (between - started, time.process_time() - between)
        right = np.mean([topics[story] == each for story, each in zip(chosen, found, strict=True)])
        rows.append([f"{size:,}", *(f"{1e6 * t / PROBES:.0f}" for t in times), f"{right:.0%}"])
    header = ["live topics", "µs, words alone", "µs, with meaning", "found their story"]
    print_table("The detector's time for an article", header, rows)


def compare_speed(options: Options) -> None:
    if options.peer is None:
        print("The speed beside sentence-transformers needs --peer.\n")
        return
    encoder = load_encoder(EncoderSettings(model=options.model, threads=options.threads))
    encoder.vectors(["Warm up"])
    articles, rows = read(options, "languages/wikinews_en_ja", TIMED_TEXTS), []
    for kind, has_text in (("articles", True), ("headlines", False)):
        openings = (opening(each["title"], each["text"] * has_text) for each in articles)
        texts = list(dict.fromkeys(openings))
        started = time.process_time()
        ours = encoder.vectors(texts)
        seconds = time.process_time() - started
        peer = [options.peer, "-I", Path(__file__).with_name("peer.py"), options.model]
        command = [*peer, str(options.threads), str(MAX_TOKENS)]
        output = subprocess.check_output(command, input=json.dumps(texts).encode())
        peer_seconds, theirs = json.loads(output)
        rates = (f"{len(texts) / each:.0f}" for each in (seconds, peer_seconds))
        cosine = float((ours * theirs).sum(axis=1).mean())
        rows.append([kind, *rates, f"{peer_seconds / seconds:.1f}", cosine])
    header = ["text", "tdtstream", "sentence-transformers", "ratio", "mean cosine"]
    print_table("Texts encoded in a second of CPU time", header, rows)
