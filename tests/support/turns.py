from memory_tiered.transcript import Turn

ROLES = {"P": "user", "A": "assistant", "T": "tool", "R": "tool", "X": "assistant"}


def turns_of(*lines):
    """Turns from lines that open with P (person), A (agent), T (failed call), R (resolved one) or X (no evidence)."""
    return [
        Turn(f"L1-1.{n}", "L1-1", n, str(n), ROLES[line[0]], line[3:], "", line[0] != "X", line[0] == "R")
        for n, line in enumerate(lines, 1)
    ]
