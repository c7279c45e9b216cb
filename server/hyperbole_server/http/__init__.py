"""The HTTP back end and its composer page."""
