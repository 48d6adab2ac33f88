"""The stages as processes: `produce`, then vision workers, then the store worker."""
