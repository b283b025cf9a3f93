import pytest


@pytest.fixture
def bert(tmp_path):
    """The folder of a tiny, untrained encoder."""
    transformers = pytest.importorskip("transformers")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "le", "chat", "avec", "un", "##e"]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 12}
    config = transformers.BertConfig(
        vocab_size=10, num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    transformers.BertModel(config).save_pretrained(tmp_path / "bert")
    (tmp_path / "bert/vocab.txt").write_text("\n".join(pieces))
    return tmp_path / "bert"
