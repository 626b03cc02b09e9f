"""Keeps LLM eval sets fresh, private and comparable."""
