"""Scripts in Python and R that do what a tab does, without Learnscope."""

LANGUAGES = {"python": "Python", "r": "R"}
SUFFIXES = {"python": ".py", "r": ".R"}
