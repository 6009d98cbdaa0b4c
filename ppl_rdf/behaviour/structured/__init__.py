"""A shortcut for the commonest charts: those whose forks are properly nested.

There no two tokens can meet, and a branch bears on another only by cancelling it. So each can be
walked by itself, in time that grows with the chart and not with its states.

`region_tree` takes a chart apart into `regions`, `joins` checks that each join fits its fork, and
`traversal` follows the tokens. `example_runs` cuts the game down to what an example run needs.
Only `engines.structural` comes here.
"""
