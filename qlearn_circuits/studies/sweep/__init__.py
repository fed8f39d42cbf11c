"""Predicted and measured figures over classes, methods, targets and backends."""

from .collecting import sweep
from .file import read_sweep
from .rows import Row, Sweep

__all__ = ["Row", "Sweep", "read_sweep", "sweep"]
