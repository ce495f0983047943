"""The nodes of the rerun graph."""
