"""Stand-ins for other packages, so that their users need change only an import."""
