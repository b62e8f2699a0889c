"""The GitHub Action: an event in; outputs, a job summary, a comment and a check out."""
