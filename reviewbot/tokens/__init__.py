"""Token counts: exact with tiktoken, estimated where its vocabulary cannot be had."""

from reviewbot.tokens.counter import TokenCounter, load_counter

__all__ = ["TokenCounter", "load_counter"]
