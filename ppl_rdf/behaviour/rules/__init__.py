"""Checking rules over classes of tasks, through calls, recursion and messages between pools.

`check` takes each rule of a `policy` apart into `cases`, by its tasks' `agents`. From each of the
`starts`, `search` looks in the `product` of a `rule_game` and one of the `monitors` for a
`counterexample`, or for the `exits` of a callee. A `relaxation` prunes a long search.
`scope` tells where finding none proves nothing. `report` and `explanations` say what
was found. `messages` joins processes by the names of messages.
Rule files are read in `ppl_rdf.languages.rules`.
"""
