"""Reading what the hook gave."""

import re


def ids(context):
    return re.findall(r"^\[(L\d-[\d.]+)\]", context, re.MULTILINE)
