from .collecting import sweep as sweep
from .file import read_sweep as read_sweep
from .rows import Row as Row
from .rows import Sweep as Sweep
