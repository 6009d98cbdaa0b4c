"""Checking rules over classes of tasks, through calls, recursion and messages between pools.

`checking` takes each rule of a `policy` apart into `cases`, by its tasks' `agents`. From each of
the `starts`, `watching` searches the `product` of an `arena` and one of the `monitors`, for one of
the `trails` that break the rule. `extents` tells where finding none proves nothing. `report` and
`wording` say what was found. Rule files are read in `ppl_rdf.languages.rules`.
"""
