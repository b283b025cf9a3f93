"""The tables that n-grams are looked up in, and the mapped files that hold them."""
