"""The arithmetic behind alerts. Nothing here reads or writes anything."""
