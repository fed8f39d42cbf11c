"""What every layer uses: argument checks, display, progress and seeds."""
