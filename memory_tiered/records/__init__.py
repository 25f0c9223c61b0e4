"""What the store holds, a module a subject, each with its named queries."""
