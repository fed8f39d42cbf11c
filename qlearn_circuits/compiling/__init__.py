"""Choose a circuit's constructions, count its costs, and place it on a device."""
