"""A learner's success over all targets of a class, set against the best classical learner's.

Names load on first use, so that importing the plots never waits for Qiskit.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
