"""The built-in families of concept classes, a file each."""
