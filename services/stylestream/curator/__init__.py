"""Keeps the codebook alive: new versions from the stream, and codewords for never-seen styles."""
