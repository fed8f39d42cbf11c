"""How a class's states lie after one query: dense, or shifted by a group, a weight or a ship."""
