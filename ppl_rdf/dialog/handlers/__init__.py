"""For each family of questions: finding what its words name, and passing that to who knows.

A module here gives an answer for each reading, best first. It raises `MisreadError` if the words
fit nothing, so that the sentence can be read in another way.
"""
