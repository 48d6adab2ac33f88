"""The see stage: from photos to the outfits in them."""
