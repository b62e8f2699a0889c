"""Frozen records, and the few pure helpers that every layer shares."""
