"""Single options that several commands share. Those that travel together are in ``problem``."""

from pathlib import Path
from typing import Annotated

import typer

from ..learners.registry import METHODS

Family = Annotated[
    str, typer.Argument(metavar="FAMILY", help="The concept family, then its options: see below.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Method = Annotated[str, typer.Option(metavar="NAME", help=f"The learner: {', '.join(METHODS)}.")]
Iterations = Annotated[
    int | None, typer.Option(metavar="M", help="Amplify this often, in place of the paper's m.")
]
Success = Annotated[
    float | None, typer.Option(metavar="P", help="The goal, for methods that take one (0.99).")
]
Queries = Annotated[
    int | None, typer.Option(metavar="K", help="The queries to spend, for methods that take them.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Makes the result repeatable.")]
Shots = Annotated[int, typer.Option(metavar="N", help="How often to run the learner.")]
Target = Annotated[
    str | None,
    typer.Option(
        metavar="LABEL", help="The secret: decimal, 0b…, 0x… or a name. By default a random one."
    ),
]
Barriers = Annotated[bool, typer.Option("--barriers", help="Put barriers around oracle calls.")]
MaxWorkQubits = Annotated[
    int | None, typer.Option(metavar="N", help="Use at most this many work qubits.")
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw it; the suffix is the format.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing file of another kind.")]
Check = Annotated[bool, typer.Option(help="Check your own oracles first. It costs no queries.")]
Instance = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="IBM: the instance to use. A paid one must be named."),
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="IBM: stop waiting; the job goes on.")
]
BestPlan = Annotated[
    bool,
    typer.Option("--best-plan", "--best-iterations", help="Take the plan that suits the noise."),
]
Tolerance = Annotated[
    float, typer.Option(metavar="P", help="How far a probability may move. 0 is exact.")
]
Mitigate = Annotated[
    bool, typer.Option("--mitigate", help="Also give the success with readout errors corrected.")
]
RandomTargets = Annotated[
    int | None, typer.Option(metavar="K", help="Draw this many targets for each class.")
]
