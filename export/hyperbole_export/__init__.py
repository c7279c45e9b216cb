"""Checkpoints to a model bundle, and the check that both agree."""
