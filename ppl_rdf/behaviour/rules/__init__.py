"""Checking rules over classes of tasks, through calls, recursion and messages between pools."""
