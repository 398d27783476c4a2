extends: nvidia-a10
name: acme-a10
title: ACME A10
reference: reference.json
limits:
  request: 3m
