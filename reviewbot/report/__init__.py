"""A plan or an audit, as a comment, a job summary or terminal text."""
