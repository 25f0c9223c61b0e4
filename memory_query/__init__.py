"""Read-only search, and the tokeniser that the index shares. Standard library only, Python 3.9 or newer.

A search cannot afford `re`, `json`, `argparse`, `typing`, `pathlib` or `datetime`, which `sqlite3` adds to `_sqlite3`.
"""
