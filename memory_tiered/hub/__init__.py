"""One memory on several machines. Each keeps a whole store, and a PostgreSQL database puts their changes in one order.

A machine pushes only when it has taken in all that the hub holds. So every conflict, of words, ids or names, is settled
on one machine, in rows that no other has seen, and nothing is sent in ignorance of a `forget` or a seal.
"""
