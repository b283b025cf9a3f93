"""Loads a model from `transformers`, and finds the tokens that start and end its texts."""

import os
from typing import Any, NamedTuple

from lmsearch._util.extras import import_extra
from lmsearch.errors import InputError, MissingExtraError

END_OF_TEXT = "<|endoftext|>"


class Loaded(NamedTuple):
    model: Any
    tokenizer: Any


def load_pretrained(name: str, trust_code: bool) -> Loaded:
    transformers, torch = import_extra("transformers", "neural"), import_extra("torch", "neural")
    own_code = {"trust_remote_code": trust_code}
    try:
        if os.path.isabs(name) and not os.path.isdir(name):
            raise FileNotFoundError("there is no such folder")
        config = transformers.AutoConfig.from_pretrained(name, **own_code)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **own_code)
        kind = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        model = getattr(transformers, kind).from_pretrained(
            name, use_safetensors=True, use_kernels=False, dtype=torch.float32, **own_code
        )
    except ImportError as error:
        raise MissingExtraError(f"cannot load the model {name}: {str(error).strip()}") from None
    except MemoryError:
        raise
    except Exception as error:  # Each library that reads a part has exception classes of its own.
        needs_code = "trust_remote_code" in str(error)
        cause = "it has code of its own, which only --trust-code or trust_code=True lets run"
        raise InputError(
            f"cannot load the model {name}: {cause if needs_code else error}"
        ) from None
    if not tokenizer("a", add_special_tokens=False).input_ids:
        raise InputError(f"cannot load the model {name}: it has no tokenizer")
    if tokenizer.eos_token_id is None:
        raise InputError(f"{name} has no token that ends a text")
    return Loaded(model.eval(), tokenizer)


def target_start(model: Any, tokenizer: Any) -> list[int]:
    """An encoder-decoder's, with any token that its tokenizer puts first, such as a language's."""
    settings = model.generation_config, model.config
    starts = (getattr(some, "decoder_start_token_id", None) for some in settings)
    start = next((token for token in starts if token is not None), tokenizer.pad_token_id)
    empty = [*tokenizer(text_target="").input_ids, tokenizer.eos_token_id]
    return [start, *empty[: empty.index(tokenizer.eos_token_id)]]


def text_ends(model: Any, tokenizer: Any) -> tuple[int, int]:
    """What stands before and after a causal model's plain text.

    A tokenizer that adds nothing had its texts parted by one token. A model that was later taught
    to chat may name the marks of a turn in its place, but those need a role.
    """
    plain, marked = (tokenizer("a", add_special_tokens=adds).input_ids for adds in (False, True))
    if marked[:1] != plain[:1]:
        return marked[0], tokenizer.eos_token_id
    parting = tokenizer.get_added_vocab().get(END_OF_TEXT)
    if parting is not None and parting < model.get_input_embeddings().num_embeddings:
        return parting, parting
    starts = getattr(model.config, "bos_token_id", None), tokenizer.bos_token_id
    return next(
        (s for s in starts if s is not None), tokenizer.eos_token_id
    ), tokenizer.eos_token_id


def translation_prompt(config: Any, languages: tuple[str, str]) -> str | None:
    """T5 lists those that it was trained with."""
    tasks = getattr(config, "task_specific_params", None) or {}
    prefixes = {task: tasks[task].get("prefix") for task in tasks if task.startswith("translation")}
    if prefix := prefixes.get("translation_{}_to_{}".format(*languages)):
        return f"{prefix}{{source}}"
    if any(prefixes.values()):
        known = ", ".join(
            task.removeprefix("translation_").replace("_to_", " ") for task in prefixes
        )
        raise InputError(f"this model needs a prompt, or one of these pairs of languages: {known}")
    return None
