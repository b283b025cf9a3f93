"""Streaming estimation: text is counted, smoothed and written in bounded memory."""
