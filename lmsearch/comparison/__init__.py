"""Runs searches side by side: the runs, their table and their plot."""
