"""Blocks as web pages: the report, a picture to embed, and the website."""
