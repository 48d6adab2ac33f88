"""From a position or a name to the city that a photo counts for."""
