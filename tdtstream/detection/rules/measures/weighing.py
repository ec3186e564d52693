"""Adds up named evidence, for any measure."""

from tdtstream.jit import inlined


@inlined
def weigh(evidence: tuple[float, ...], weights: tuple[float, ...]) -> float:
    total = 0.0
    for i in range(len(evidence)):
        total += evidence[i] * weights[i]
    return total
