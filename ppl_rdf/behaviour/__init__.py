"""The token game, and all that follows from it: soundness, may and must, order, witnesses."""
