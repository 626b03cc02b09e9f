"""Probes for format leakage, distance from the original, and membership. Internal."""
