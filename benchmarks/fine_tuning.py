"""Adapts a T5 model to the captions with one pass over Multi30k's bitext, for `neural.py`."""

import argparse
import random
from functools import cache
from pathlib import Path

import sacremoses
import torch
import transformers
from measuring import lines_of
from neural import PROMPT
from workloads import add_data

BATCH, RATE, WARM_UP = 48, 1e-3, 20


def examples(data: Path, tokenizer: object) -> list[tuple[list[int], list[int]]]:
    """As raw text. The bitext has lost its capitals, so a word gets one if that saves pieces."""

    @cache
    def cased(word: str) -> str:
        return min(word, word.title(), key=lambda form: len(tokenizer.tokenize(form)))

    def raw(language: str, lines: list[list[str]]) -> list[str]:
        texts = map(sacremoses.MosesDetokenizer(language).detokenize, lines)
        return [text[:1].upper() + text[1:] for text in texts]

    english, german = (map(str.split, lines_of(data / f"train.{side}.xz")) for side in ("en", "de"))
    sources = [PROMPT.format(source=text) for text in raw("en", list(english))]
    targets = raw("de", [[cased(w) if w[0].isalpha() else w for w in words] for words in german])
    return list(zip(tokenizer(sources).input_ids, tokenizer(targets).input_ids, strict=True))


def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
    return torch.tensor([row + [filler] * (max(map(len, rows)) - len(row)) for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("output", type=Path, help="a folder for the model")
    parser.add_argument("--model", default="google-t5/t5-small")
    options = parser.parse_args()
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(options.model).eval()  # No dropout.
    pairs = examples(options.data / "multi30k", tokenizer)
    pairs.sort(key=lambda pair: (len(pair[1]), len(pair[0])))
    batches = [pairs[first : first + BATCH] for first in range(0, len(pairs), BATCH)]
    random.Random(0).shuffle(batches)
    optimizer = torch.optim.Adam(model.parameters(), RATE, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, WARM_UP, len(batches))
    for step, batch in enumerate(batches):
        sources, targets = map(list, zip(*batch, strict=True))
        tokens = padded(sources, tokenizer.pad_token_id)
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(
                tokens, tokens != tokenizer.pad_token_id, labels=padded(targets, -100)
            ).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        print(f"step {step + 1} of {len(batches)}: loss {loss.item():.3f}", flush=True)
    model.save_pretrained(options.output)
    tokenizer.save_pretrained(options.output)


if __name__ == "__main__":
    main()
