"""The vocabulary of outfits: codewords, their families and their names."""
