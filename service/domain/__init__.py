"""Inputs and science, on pydantic and NumPy: no HTTP, no files, no scikit-learn."""
