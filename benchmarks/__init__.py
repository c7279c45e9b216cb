"""Run from the project's folder, on an idle machine: `PYTHONPATH=tests python -m benchmarks.lsp`, and so on."""
