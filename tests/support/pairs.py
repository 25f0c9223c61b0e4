"""Tables of texts, a row to a line, with "|" between the cells."""


def pairs(table):
    return [tuple(side.strip() for side in line.split("|")) for line in table.strip().splitlines()]
