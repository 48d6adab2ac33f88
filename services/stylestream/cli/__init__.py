"""The command line. `main` declares the commands; each is carried out by a module here."""
