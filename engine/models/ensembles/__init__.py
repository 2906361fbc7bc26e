"""Models made of many members: bagging, forests, boosting and votes."""
