"""Blocks, and the charts that several tools share. No text of a user's is ever a field name or an expression."""
