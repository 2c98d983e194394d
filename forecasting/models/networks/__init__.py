"""Sequence networks. Each is one `nn.Module`, built from a `Shape` and `Sizes`, without any training code."""
