"""Writes a model from a hub's folder as GGUF, at a given precision and with noise in its matrices.

    write_variant.py FOLDER TARGET TYPE NOISE [SEED]

TYPE is one of llama.cpp's, such as F32 or Q8_0. NOISE is the standard deviation of the noise, as a share of that of
the matrix. The launcher's folder must be on PYTHONPATH.
"""

import sys
from pathlib import Path

import convert
import gguf
import numpy as np
from gguf.utility import LocalTensor


def main(folder: str, target: str, matrix_type: str, noise: str, seed: str = "1") -> None:
    random = np.random.default_rng(int(seed))
    read_exactly = convert.read_as_float32

    def read_with_noise(tensor: LocalTensor) -> np.ndarray:
        values = read_exactly(tensor)
        if values.ndim == 1 or float(noise) == 0:
            return values
        return values + random.standard_normal(values.shape, dtype=np.float32) * values.std() * float(noise)

    convert.read_as_float32 = read_with_noise
    convert.MATRIX_TYPE = gguf.GGMLQuantizationType[matrix_type]
    convert.convert(Path(folder), Path(target))


if __name__ == "__main__":
    main(*sys.argv[1:])
