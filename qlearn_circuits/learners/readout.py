"""How the word that a circuit measures becomes an answer."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..concepts.tasks import Task


@dataclass(frozen=True)
class Readout:
    """The first ``bits`` qubits are measured. Any further bits of a shot are work qubits."""

    bits: int
    words: int
    """Words below this mean something. Only noise or a wrong teacher gives the others."""
    answer: Callable[[int], int] | None = None
    """From a word to its answer, unless the word is the answer."""
    labels: bool = True
    """Whether a word is a concept's label, which an equivalence query can confirm."""
    twins: Sequence[Sequence[int]] = ()
    """The groups of labels whose concepts have equal rows, and so equal answers."""

    @classmethod
    def of_concept(cls, task: Task) -> "Readout":
        """For a learner that finds the concept, whatever the task asks about it."""
        answer = None if task.names_concept else task.answer
        return cls(task.concepts.qubits, task.concepts.size, answer, twins=task.concepts.twins())

    @classmethod
    def of_answer(cls, task: Task) -> "Readout":
        """For a learner that finds the answer alone, and writes it as its ``task.codes``."""
        if task.names_concept:
            return cls.of_concept(task)
        words = len(task.values)
        return cls(max((words - 1).bit_length(), 1), words, task.values.__getitem__, labels=False)

    def confirm(self, label: int, ask: Callable[[int], tuple[bool, int]]) -> tuple[int | None, int]:
        """The label that the teacher accepts for this outcome, if any, and the calls that took.

        No membership query tells twins apart, so the target may be any twin of ``label``.
        """
        twins = (twin for group in self.twins if label in group for twin in group if twin != label)
        queries = 0
        for candidate in (label, *twins):
            yes, calls = ask(candidate)
            queries += calls
            if yes:
                return candidate, queries
        return None, queries

    def answers(self, counts: Mapping[int, int]) -> Counter[int]:
        """Shots by answer. Words that are no answer are kept only where words are answers."""
        if self.answer is None:
            return Counter(counts)
        answers: Counter[int] = Counter()
        for word, shots in counts.items():
            if word < self.words:
                answers[self.answer(word)] += shots
        return answers

    def split(self, shots: Mapping[int, int]) -> tuple[Counter[int], Counter[int]]:
        """The words of all shots, and of those whose measured work qubits were all 0."""
        every: Counter[int] = Counter()
        for shot, count in shots.items():
            every[shot % 2**self.bits] += count
        return every, Counter({shot: n for shot, n in shots.items() if not shot >> self.bits})
