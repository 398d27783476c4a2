# Not run on hardware, and never run with SGLang itself: only the stub has imitated that.
extends: nvidia-a10
name: nvidia-a10-sglang
title: NVIDIA A10 (SGLang, never run)
