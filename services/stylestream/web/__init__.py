"""The dashboard, its JSON API, and the report. All three show what the analyses return."""
