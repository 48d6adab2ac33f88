"""Training the heads and the starter codebook, and measuring them."""
