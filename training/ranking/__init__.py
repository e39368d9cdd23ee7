"""Fits the word vectors and the two small networks with which recall ranks."""
