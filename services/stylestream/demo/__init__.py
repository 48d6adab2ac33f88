"""A synthetic street feed, since no photos of people can be shipped."""
