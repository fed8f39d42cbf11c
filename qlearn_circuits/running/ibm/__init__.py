"""Jobs on IBM devices. The client is an extra, and is imported only when IBM is asked."""
