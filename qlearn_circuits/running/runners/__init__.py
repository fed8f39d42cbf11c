"""One runner for each kind of backend. Nothing else asks which kind it holds."""
