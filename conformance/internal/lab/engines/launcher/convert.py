"""Writes a Llama model from a hub's folder as GGUF, the only format that llama.cpp loads.

llama.cpp's own library, gguf, reads the files, names and quantizes the tensors, and writes the result. The
matrices get 8 bits, which conda-forge's build, with no vector instructions, runs four times as fast as bfloat16.
The chat template is the model's own.
"""

import json
from pathlib import Path

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal

ARCHITECTURE = gguf.MODEL_ARCH.LLAMA
MATRIX_TYPE = gguf.GGMLQuantizationType.Q8_0


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    with SafetensorsLocal(folder / "model.safetensors") as tensors:
        for name, tensor in tensors.items():
            values = read_as_float32(tensor)
            if name.endswith("q_proj.weight"):
                values = interleave(values, config["num_attention_heads"])
            if name.endswith("k_proj.weight"):
                values = interleave(values, config["num_key_value_heads"])
            gguf_name = names.get_name(name, try_suffixes=(".weight",))
            if values.ndim == 1:
                writer.add_tensor(gguf_name, values)
            else:
                writer.add_tensor(gguf_name, gguf.quantize(values, MATRIX_TYPE), raw_dtype=MATRIX_TYPE)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def read_as_float32(tensor: LocalTensor) -> np.ndarray:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    if tensor.dtype != "BF16":
        raise ValueError(f"expected weights of the type BF16, got {tensor.dtype}")
    bits = np.asarray(tensor.mmap_bytes()).view(np.uint16).reshape(tensor.shape)
    return (bits.astype(np.uint32) << 16).view(np.float32)


def interleave(rows: np.ndarray, heads: int) -> np.ndarray:
    """Reorders each head's rows for rotary embedding: the hub's models pair two halves, and llama.cpp neighbours."""
    halves = rows.reshape(heads, 2, -1, rows.shape[1])
    return halves.swapaxes(1, 2).reshape(rows.shape)
