"""Language models: their files, stores, rest costs and state."""
