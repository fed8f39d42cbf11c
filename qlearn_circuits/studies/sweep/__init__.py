"""Predicted and measured figures over classes, methods, targets and backends.

Names load on first use, so that plotting rows never waits for Qiskit.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
