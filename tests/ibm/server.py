"""A stand-in for IBM on 127.0.0.1. It decodes what the real client posts, and runs it on Aer."""

import base64
import copy
import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

import numpy as np
from ibm_quantum_schemas.common import CompressedTensorModel
from ibm_quantum_schemas.executor import version_2_0 as wire
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.quantum_program.converters.converters_2_0 import quantum_program_from_2_0

TOKEN = "made-up-api-key-0123456789"
FREE, PAID, TRIAL = (f"crn:v1:bluemix:public:quantum-computing:us-east:a/0:{n}::" for n in "123")


@dataclass
class Device:
    model: str
    qubits: int
    queue: int
    instance: str = FREE
    online: bool = True
    status: str = "active"
    edit: Callable[[dict, dict], None] | None = None
    """Changes a copy of the model's configuration and properties."""

    def described(self, part):
        parts = {name: _snapshot(self.model, name) for name in ("configuration", "properties")}
        if self.edit:
            parts = copy.deepcopy(parts)
            self.edit(*parts.values())
        return parts[part]


@dataclass
class Posted:
    id: str
    instance: str
    payload: dict
    status: str
    reason: str | None = None
    results: str | None = field(default=None, repr=False)

    @property
    def program(self):
        return quantum_program_from_2_0(wire.ParamsModel.model_validate(self.payload["params"]))[0]

    def control_instructions(self):
        """The most for any qubit, by the table in IBM's guide to job limits."""
        costs = {"rz": 1, "delay": 1, "sx": 2, "x": 2, "measure": 10, "reset": 17, "barrier": 0}
        counted = Counter()
        for circuit in (item.circuit for item in self.program.items):
            counted.update(dict.fromkeys(range(circuit.num_qubits), 50))
            for item in circuit.data:
                for qubit in item.qubits:
                    counted[circuit.find_bit(qubit).index] += costs.get(item.name, 5)
        return max(counted.values())

    def described(self):
        return {
            "id": self.id,
            "backend": self.payload["backend"],
            "program": {"id": self.payload["program_id"]},
            "tags": self.payload.get("tags", []),
            "created": f"2026-01-01T00:00:{int(self.id.removeprefix('job')):02}Z",
            "state": {"status": self.status, "reason": self.reason},
        }


class Cloud:
    """The account, its devices and its jobs. Tests change the attributes to cause faults."""

    def __init__(self):
        self.instances = {PAID: ("company", "paid"), FREE: ("open", "free")}
        self.devices = {
            "ibm_small": Device("manila", 5, queue=1),
            "ibm_medium": Device("lagos", 7, queue=5),
            "ibm_large": Device("guadalupe", 16, queue=9),
            "ibm_premium": Device("guadalupe", 16, queue=0, instance=PAID),
        }
        self.usage = {"usage_limit_seconds": 600, "usage_consumed_seconds": 0}
        self.misread = 0.0
        """How often a 1 is read as 0."""
        self.results_ready = True
        self.jobs: list[Posted] = []
        self.requests: list[str] = []
        self.new_status = "Completed"
        self.refuse: dict[str, int] = {}
        """Requests, by pattern, that get this code and have no effect."""
        self.submission_replies: list[int] = []
        """Codes for the next submissions, which create their job all the same."""
        self.on_request = lambda request: None
        self.on_submission = lambda job: None

    def answer(self, request, query, headers, body):
        self.requests.append(request)
        self.on_request(request)
        for pattern, code in self.refuse.items():
            if re.fullmatch(pattern, request):  # as indiscreet as a server could be
                return code, {"errors": [{"message": f"no: {TOKEN} {headers['Authorization']}"}]}
        instance = headers["Service-CRN"]
        mine = {job.id: job for job in self.jobs if job.instance == instance}
        match request.replace(" /", "/").split("/"):
            case ["POST", "identity", "token"]:
                if parse_qs(body.decode())["apikey"] != [TOKEN]:
                    return 400, {"errorMessage": f"unknown key in {body.decode()}"}
                return 200, {"access_token": _access_token(), "expires_in": 3600}
            case ["POST", "v3", "resources", "search"]:
                common = {"doc": {"extensions": {"backends": []}}, "tags": []}
                items = [
                    {"crn": crn, "name": name, "service_plan_unique_id": pricing, **common}
                    for crn, (name, pricing) in self.instances.items()
                ]
                return 200, {"items": items}
            case ["GET", "catalog", pricing]:
                plan = {"overview_ui": {"en": {"display_name": pricing}}}
                return 200, plan | {"metadata": {"pricing": {"type": pricing}}}
            case ["GET", "backends"]:
                names = [name for name, d in self.devices.items() if d.instance == instance]
                return 200, {"devices": [{"name": name} for name in names]}
            case ["GET", "backends", name, "status"]:
                d = self.devices[name]
                return 200, {"state": d.online, "status": d.status, "length_queue": d.queue}
            case ["GET", "backends", name, "configuration" | "properties" as part]:
                return 200, self.devices[name].described(part) | {"backend_name": name}
            case ["GET", "instances", "usage"]:
                return 200, self.usage
            case ["POST", "jobs"]:
                job = Posted(f"job{len(self.jobs)}", instance, json.loads(body), self.new_status)
                self.jobs.append(job)
                self.on_submission(job)
                code = self.submission_replies.pop(0) if self.submission_replies else 200
                return code, job.described()
            case ["GET", "jobs"]:
                listed = [job.described() for job in reversed(mine.values())]
                listed = [job for job in listed if set(query.get("tags", ())) <= set(job["tags"])]
                return 200, {"jobs": listed, "count": len(listed)}
            case ["GET", "jobs", name] if name in mine:
                return 200, mine[name].described()
            case ["POST", "jobs", name, "cancel"]:
                if mine[name].status in ("Completed", "Failed", "Cancelled"):
                    return 409, {}
                mine[name].status = "Cancelled"
                return 200, {}
            case ["GET", "jobs", name, "results"]:
                job = mine[name]
                if not self.results_ready:
                    return 204, ""
                if job.status == "Completed" and job.results is None:
                    job.results = _run(job, self.misread)
                return 200, job.results or ""
        return 404, {}


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.cloud = Cloud()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def environment(self):
        url = f"http://127.0.0.1:{self.server_port}"
        return {
            "QISKIT_IBM_TOKEN": TOKEN,
            # The client derives an IBM host from any URL that lacks this word.
            "QISKIT_IBM_URL": f"{url}/experimental",
            "IAM_URL": url,
            "GLOBAL_SEARCH_URL": url,
            "GLOBAL_CATALOG_URL": f"{url}/catalog",
            "USAGE_DATA_OPT_OUT": "True",
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        request = f"{self.command} {url.path.removeprefix('/experimental')}"
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        code, reply = self.server.cloud.answer(request, parse_qs(url.query), self.headers, body)
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        try:
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:  # a test has killed the client
            pass

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def _access_token():
    now = int(time.time())
    parts = ({"alg": "none"}, {"iat": now, "exp": now + 3600}, "signature")
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
    return ".".join(part.decode().rstrip("=") for part in encoded)


@cache
def _snapshot(model, part):
    name = f"{'conf' if part == 'configuration' else 'props'}_{model}.json"
    folder = files("qiskit_ibm_runtime") / "fake_provider" / "backends" / model
    return json.loads((folder / name).read_text())


def _run(job, misread):
    """The reply of a device whose only noise is ``misread``."""
    program, data, random = job.program, [], np.random.default_rng(1)
    for item in program.items:
        if hasattr(item, "samplex"):  # twirled: one circuit for each randomisation
            item.samplex.finalize()
            drawn = item.samplex.sample(item.samplex_arguments, item.shape[0], rng=1)
            results = dict(drawn)
            bound = map(item.circuit.assign_parameters, results.pop("parameter_values"))
            bits = np.array([_bits(circuit, program.shots, random) for circuit in bound])
        else:
            results, bits = {}, _bits(item.circuit, program.shots, random)
        bits &= random.random(bits.shape) >= misread
        for register in reversed(item.circuit.cregs):  # no order is promised
            places = [item.circuit.find_bit(bit).index for bit in register]
            results[register.name] = bits[..., places]
        tensors = {name: CompressedTensorModel.from_numpy(bits) for name, bits in results.items()}
        data.append({"results": tensors, "metadata": {}})
    return wire.QuantumProgramResultModel(
        data=data,
        metadata={"chunk_timing": []},
        passthrough_data=program.passthrough_data,
        semantic_role=program._semantic_role,
    ).model_dump_json()


def _bits(circuit, shots, random):
    """Shots by classical bits. Only the qubits that have gates are simulated."""
    gates = [item for item in circuit.data if item.name not in ("delay", "barrier")]
    active = QuantumCircuit(list({q: 0 for item in gates for q in item.qubits}), *circuit.cregs)
    for item in gates:
        active.append(item)
    method = "statevector" if active.num_qubits <= 20 else "matrix_product_state"
    seed = int(random.integers(2**30))
    run = AerSimulator(method=method).run(active, shots=shots, memory=True, seed_simulator=seed)
    words = [word.replace(" ", "") for word in run.result().get_memory()]
    return np.array([[bit == "1" for bit in word[::-1]] for word in words])
