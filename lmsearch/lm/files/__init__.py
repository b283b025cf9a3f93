"""Model files: ARPA, `.lms` and KenLM's binaries."""
