"""The rules for choosing a model, and for grading what it did."""
