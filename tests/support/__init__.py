"""Helpers that drive the product from outside. The benchmarks and the editor checks use them too."""
