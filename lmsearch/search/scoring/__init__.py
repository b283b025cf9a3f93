"""What a search scores with: models, stateful features and weights."""
