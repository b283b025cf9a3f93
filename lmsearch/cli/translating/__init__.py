"""What `decode`, `tune` and `compare` share: a translator, its input and a search."""
