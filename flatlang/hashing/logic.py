"""Takes the truth table of a rule with two states and leaves the source of `next_bit_row`, which works on whole rows.

Case n of a table has a marked cell at (x, y) of the 3 by 3 if bit `3 * y + x` of n is set.
"""

from __future__ import annotations

from collections.abc import Sequence

CENTRE, CASES = 4, 512
ALL, NONE = "-1", "0"
# The first input is the lowest bit of the index, and None is a case that cannot be.
TruthTable = tuple[bool | None, ...]


class GateLines:
    def __init__(self) -> None:
        self.gates: dict[str, str] = {}

    def gate(self, python: str) -> str:
        return self.gates.setdefault(python, f"t{len(self.gates)}")

    def cell(self, place: int) -> str:
        return self.gate(f"bit_rows[row + {place // 3}] >> {place % 3}")

    def total(self, bits: list[str]) -> list[str]:
        """The digits of their sum, lowest first."""
        carries = []
        while len(bits) > 1:
            a, b, c = [*bits, NONE][:3]
            odd = self.gate(f"{a} ^ {b}")
            carries.append(self.gate(f"({odd} & {c}) | (~{odd} & {a})"))
            bits = [*bits[3:], self.gate(f"{odd} ^ {c}")]
        return bits + self.total(carries) if bits else []

    def decide(self, inputs: list[str], table: TruthTable) -> str:
        if True not in table or False not in table:
            return ALL if True in table else NONE
        *others, last = inputs
        low, high = table[: len(table) // 2], table[len(table) // 2 :]
        if all(a is None or b is None or a == b for a, b in zip(low, high, strict=True)):
            return self.decide(others, tuple(b if a is None else a for a, b in zip(low, high, strict=True)))
        return self.gate(f"({last} & {self.decide(others, high)}) | (~{last} & {self.decide(others, low)})")


def _outcome(circuit: GateLines, table: Sequence[bool]) -> str:
    heeded = [at for at in range(9) if at != CENTRE and any(table[n] != table[n ^ 1 << at] for n in range(CASES))]
    mask = sum(1 << at for at in heeded)
    keys = [2 * (case & mask).bit_count() + (case >> CENTRE & 1) for case in range(CASES)]
    by_count = dict(zip(keys, table, strict=True))
    if all(by_count[key] == outcome for key, outcome in zip(keys, table, strict=True)):
        inputs = [circuit.cell(CENTRE), *circuit.total([*map(circuit.cell, heeded)])]
        return circuit.decide(inputs, tuple(map(by_count.get, range(1 << len(inputs)))))
    return circuit.decide([*map(circuit.cell, range(9))], tuple(table))


def source_of(tables: Sequence[Sequence[bool]]) -> str:
    """There is a table for each beat."""
    circuit = GateLines()
    first, *others = (_outcome(circuit, table) for table in tables)
    outcome = circuit.gate(f"(-beat & {others[0]}) | (~-beat & {first})") if others else first
    gates = [f"{name} = {python}" for python, name in circuit.gates.items()]
    return "\n    ".join(["def next_bit_row(row: int, beat: int) -> int:", *gates, f"return {outcome} & 0xFFFFFFFF"])
