"""The one place where grammars meet searches."""
