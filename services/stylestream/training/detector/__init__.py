"""Tunes the detector for a small input, with its own answers on a large one as the teacher."""
