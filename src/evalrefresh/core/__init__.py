"""Frozen types, settings and errors. Internal, and imports no other package of ours."""
