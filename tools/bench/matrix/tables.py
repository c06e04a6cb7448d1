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
    """Each step is a smaller shape, a larger one, and the growth that would be linear."""
    steps = {name: step for name, step in steps.items() if {step[0], step[1]} <= matrix.keys()}
    print_head("growth of the cost of a row", *(f"{k} (linear: {v[2]})" for k, v in steps.items()))
    for job in jobs:
        costs = {name: own_cost(shape[job]) for name, shape in matrix.items() if job in shape}
        ratios = (
            f"{costs[large] / costs[small]:.2f}" if {small, large} <= costs.keys() else ""
            for small, large, _ in steps.values()
        )
        print_row([job, *ratios])
