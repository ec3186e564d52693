#!/bin/sh
# Fills numba's cache by using an installed tdtstream, so that the daemon starts without compiling.
set -eu
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

sample=$(python -c 'import importlib.resources as r; print(r.files("tdtstream") / "sample")')
python -c 'import tdtstream.detection as d; d.warm_up()'
tdtstream tagger train "$sample/news.jsonl" --output model
tdtstream replay "$sample/news.jsonl" --tagger model >/dev/null
