"""The read path: Recode, Screen, Rank, Refine."""
