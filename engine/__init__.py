"""Everything that Learnscope computes. Nothing in this package imports Qt."""

__version__ = "0.4.0"
