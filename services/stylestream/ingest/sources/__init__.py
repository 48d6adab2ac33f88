"""One module for each kind of source. `named` picks the kind for what the user wrote."""
