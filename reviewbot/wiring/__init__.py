"""The one path from a request to a result, shared by the CLI, the Action and the meter."""
