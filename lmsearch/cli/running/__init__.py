"""Where a command's work runs, and how it is shown and stopped."""
