"""Takes JSON from names to arguments of `vllm serve`, and prints vLLM's version and the names that it refuses."""

import json
import sys

import vllm
from vllm.entrypoints.openai.cli_args import make_arg_parser, validate_parsed_serve_args
from vllm.utils.argparse_utils import FlexibleArgumentParser


def is_refused(arguments: list[str]) -> bool:
    try:
        validate_parsed_serve_args(make_arg_parser(FlexibleArgumentParser()).parse_args(arguments))
    except (SystemExit, TypeError, ValueError):
        return True
    return False


lines: dict[str, list[str]] = json.loads(sys.argv[1])
refused = [name for name, arguments in lines.items() if is_refused(arguments)]
print(json.dumps({"version": vllm.__version__, "refused": refused}))
