"""Starts llama.cpp's server on a model from a hub or in a folder, as `vllm serve` would start.

    serve.py LLAMA_SERVER MODEL --served-model-name=NAME [--revision=COMMIT] [flags of llama-server]

A hub's weights come through its own client, and so from its cache where that has them.
"""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path


def download(model: str, revision: str | None) -> Path:
    """Honours the variables that vLLM does, for the choice of hub and for staying offline."""
    if os.environ.get("VLLM_USE_MODELSCOPE") == "true":
        from modelscope import snapshot_download
    else:
        from huggingface_hub import snapshot_download
    offline = os.environ.get("HF_HUB_OFFLINE") == "1"
    return Path(snapshot_download(model, revision=revision, local_files_only=offline))


def as_gguf(folder: Path) -> Path:
    """Takes a GGUF file as it is. Of one that was split, llama.cpp wants the first part."""
    ready = sorted(folder.glob("*.gguf"))
    if ready:
        return ready[0]
    from convert import convert

    converted = Path(tempfile.gettempdir(), "model.gguf")
    convert(folder, converted)
    return converted


def main() -> None:
    # A container's first process ignores each signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(128 + signal.SIGTERM))
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("server")
    parser.add_argument("model")
    parser.add_argument("--served-model-name", required=True)
    parser.add_argument("--revision")
    args, server_flags = parser.parse_known_args()

    model = Path(args.model)
    weights = as_gguf(model if model.is_absolute() else download(args.model, args.revision))
    sys.stdout.flush()
    os.execvp(args.server, [args.server, "--model", str(weights), "--alias", args.served_model_name, *server_flags])


if __name__ == "__main__":
    main()
