"""Answering other agents in KQML, by the draft specification of 1993."""
