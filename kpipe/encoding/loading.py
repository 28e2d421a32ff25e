"""From an encoder's files to its tokenizer, and the fastest network that can run it."""

import json
from pathlib import Path

from safetensors import SafetensorError
from tokenizers import Tokenizer

from kpipe.encoding.any_transformer import TransformersNetwork, quiet_transformers
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.hardware import Hardware, has_onednn
from kpipe.encoding.networks import Network
from kpipe.encoding.packed_bert import PackedBert
from kpipe.encoding.x86_bert import Float32Bert, Int8Bert
from kpipe.errors import InputError


def load_network(folder: Path, hardware: Hardware) -> Network:
    """The encoder in a folder, on its device.

    Raises:
        InputError: If the folder holds none that kpipe can run.
    """
    try:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        is_plain_bert = (
            config.get("model_type") in ("bert", "roberta", "xlm-roberta")
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not config.get("is_decoder")
            and any(folder.glob("model*.safetensors"))
        )
        if not is_plain_bert:
            return TransformersNetwork(folder, hardware)
        if hardware.precision == "int8":
            return Int8Bert(folder, hardware)
        is_x86_float32 = hardware.precision == "float32" and has_onednn(hardware.device)
        return (Float32Bert if is_x86_float32 else PackedBert)(folder, hardware)
    except InputError:
        raise
    except (ValueError, KeyError, SafetensorError) as error:
        raise InputError(f"{folder} holds no encoder that kpipe can run: {error}") from error


def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    """The encoder's tokenizer, set neither to pad nor to truncate.

    Raises:
        InputError: If it has none.
    """
    if (path := checkpoint.folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(path))
    elif any(checkpoint.folder.glob("vocab.*")) or any(checkpoint.folder.glob("*.model")):
        from transformers import AutoTokenizer

        with quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(
                checkpoint.folder, trust_remote_code=False
            ).backend_tokenizer
    else:
        raise InputError(f"The encoder {checkpoint.name!r} has no tokenizer.")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
