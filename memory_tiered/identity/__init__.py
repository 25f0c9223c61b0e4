"""Keeping one repository one project, whatever becomes of its folders."""
