"""The rules of memory: what is kept, what replaces what, what is recalled and what is erased."""
