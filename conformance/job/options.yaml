# The options of `assay run`, by their flags' names.
level: scale-to-zero
device: nvidia
