"""Measuring a bundle: the detector's figures, sheets for blind grading, calibration, and MOVER's tables."""
