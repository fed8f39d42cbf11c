"""Quantum concept learning as small Qiskit circuits, with every query counted.

>>> import qlearn_circuits as ql
>>> concepts = ql.Majority(8)
>>> ql.learn(ql.plan(concepts), concepts.teacher(0b10110010), seed=1).guess
178
"""

import lazy_loader

__version__ = "0.2.0"

# Names load on first use, so that planning and --help never wait for Qiskit.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
