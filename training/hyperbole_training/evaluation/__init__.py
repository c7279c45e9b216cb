"""Measuring a bundle: the detector's figures, sheets for blind grading, and calibration. None needs torch."""
