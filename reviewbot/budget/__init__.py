"""The budget formula, the guard, the adaptive engine and cost."""
