from .oracles import Oracles as Oracles
from .teacher import Teacher as Teacher
