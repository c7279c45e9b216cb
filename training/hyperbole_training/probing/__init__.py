"""The experiments of "Probing for Hyperbole in Pre-Trained Language Models" (Schneidermann et al. 2023)."""
