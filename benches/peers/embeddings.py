"""Embeds the sentences and the paragraphs of Tidegate's docs with Tidegate and with sentence-transformers, in turns.

It needs the package `sentence-transformers`.
"""

import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from sentence_transformers import SentenceTransformer

ROOT = Path(__file__).resolve().parent.parent.parent
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BENCH = ["cargo", "bench", "--quiet", "--workspace", "--profile", "dev", "--bench", "vectors", "--", "embed"]
ROUNDS = 3


def with_tidegate(texts: list[str]) -> tuple[float, list[list[float]]]:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(texts, file)
        file.flush()
        answer = json.loads(subprocess.check_output([*BENCH, file.name], cwd=ROOT))
    return answer["seconds"], answer["vectors"]


def compare(model: SentenceTransformer, kind: str, texts: list[str]) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        seconds, vectors = with_tidegate(texts)
        ours.append(len(texts) / seconds)
        began = time.perf_counter()
        expected = model.encode(texts)
        theirs.append(len(texts) / (time.perf_counter() - began))
    print(f"{len(texts)} {kind}, a second; the largest difference is {abs(expected - vectors).max():.1e}")
    for name, rates in (("Tidegate", ours), ("sentence-transformers", theirs)):
        print(f"  {name:24}{median(rates):6.0f}   {min(rates):.0f} to {max(rates):.0f}")
    print(f"  Tidegate is {median(ours) / median(theirs):.2f} times as fast", flush=True)


def main() -> None:
    pages = "\n\n".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md")))
    paragraphs = [" ".join(block.split()) for block in pages.split("\n\n") if block[:1].isalpha()]
    sentences = [sentence for paragraph in paragraphs for sentence in re.split(r"(?<=\.) ", paragraph)]
    model = SentenceTransformer(MODEL, device="cpu")
    model.encode(sentences[:32])
    # Tidegate remembers a text that it has seen, so none is given twice.
    compare(model, "sentences", list(dict.fromkeys(sentences))[:500])
    compare(model, "paragraphs", list(dict.fromkeys(paragraphs))[:200])


if __name__ == "__main__":
    main()
