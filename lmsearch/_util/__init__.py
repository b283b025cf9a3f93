"""Plumbing that every package may use. It knows nothing of models, forests or trees."""
