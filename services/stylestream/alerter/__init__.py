"""From rolled-up windows to alerts, and from alerts to the people who want them."""
