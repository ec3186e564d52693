"""Times sentence-transformers on the texts on standard input. It runs in the peer's own Python."""

import json
import sys
import time

import torch
from sentence_transformers import SentenceTransformer

if __name__ == "__main__":
    name, threads, tokens = sys.argv[1:]
    torch.set_num_threads(int(threads))
    model, texts = SentenceTransformer(name, device="cpu"), json.load(sys.stdin)
    model.max_seq_length = int(tokens)
    model.encode(["Warm up"])
    started = time.process_time()
    vectors = model.encode(texts, normalize_embeddings=True)
    json.dump([time.process_time() - started, vectors.tolist()], sys.stdout)
