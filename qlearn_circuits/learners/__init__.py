"""Plans and programs: from a concept class to a circuit."""
