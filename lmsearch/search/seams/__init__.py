"""Where a user's own strategy plugs in."""
