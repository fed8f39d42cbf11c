from .conducting import experiment as experiment
from .conducting import read_experiment as read_experiment
from .rows import Experiment as Experiment
from .rows import ExperimentRow as ExperimentRow
