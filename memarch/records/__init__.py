"""Plain typed data, events and errors. No I/O."""
