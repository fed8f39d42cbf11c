"""Tables and oracles in; circuits out."""
