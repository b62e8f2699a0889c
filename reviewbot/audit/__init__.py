"""Set what a reviewer's record shows against its brief."""
