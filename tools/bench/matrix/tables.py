"""The speed matrix's tables."""

from collections.abc import Iterable

from matrix.case import Costs

INTERFACES = ("C++", "C", "command", "Python")
Matrix = dict[str, dict[str, Costs]]
"""By the shape's name, and then by job."""


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(cells)
    print("|---" * len(cells) + "|")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def own_cost(costs: Costs) -> float:
    return costs["C++"] if "C++" in costs else costs["command"]


def fastest_peer(costs: Costs) -> str:
    return min((who for who in costs if who not in INTERFACES), key=costs.__getitem__)


def lead(costs: Costs) -> float:
    return costs[fastest_peer(costs)] / own_cost(costs)


def print_shape(name: str, jobs: dict[str, Costs]) -> None:
    print_head(f"{name}: ns a row", *INTERFACES, "fastest peer", "its time", "times as fast")
    for job, costs in jobs.items():
        ours = [figure(costs[who]) if who in costs else "" for who in INTERFACES]
        peer = fastest_peer(costs)
        print_row([job, *ours, peer, figure(costs[peer]), figure(lead(costs))])


def print_leads(matrix: Matrix, jobs: list[str]) -> None:
    print_head("ns a row (times as fast as the peer)", *matrix)
    for job in jobs:
        found = [shape.get(job) for shape in matrix.values()]
        cells = [f"{figure(own_cost(c))} ({figure(lead(c))})" if c else "" for c in found]
        print_row([job, *cells])


def print_growth(matrix: Matrix, jobs: list[str], steps: dict[str, tuple[str, str, int]]) -> None:
    """Each step is a smaller shape, a larger one, and how much more a row may cost in it."""
    noise = 1.25
    steps = {name: step for name, step in steps.items() if {step[0], step[1]} <= matrix.keys()}
    print_head("growth of the cost of a row", *(f"{k} (linear: {v[2]})" for k, v in steps.items()))
    for job in jobs:
        cells = []
        for small, large, linear in steps.values():
            growth = own_cost(matrix[large][job]) / own_cost(matrix[small][job])
            cells.append(f"{growth:.2f}" + (" MISSED" if growth > noise * linear else ""))
        print_row([job, *cells])


def print_command_target(matrix: Matrix, shapes: list[str]) -> None:
    most = 2
    print_head("`run` on CSV, d = 8", "times Vowpal Wabbit's time", "target", "")
    for name in shapes:
        if costs := matrix.get(name, {}).get("CSV"):
            ratio = 1 / lead(costs)
            print_row([name, f"{ratio:.2f}", most, "met" if ratio <= most else "MISSED"])
