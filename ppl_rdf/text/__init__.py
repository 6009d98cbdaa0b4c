"""Models in English words: stems, synonyms, the text index and outlines."""
