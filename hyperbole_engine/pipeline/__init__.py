"""Mask, over-generate and rank: figure 1 of MOVER (Zhang and Wan 2022)."""
