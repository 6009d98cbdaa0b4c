"""A shortcut for the commonest charts: those whose forks are properly nested.

There no two tokens can meet, and a branch bears on another only by cancelling it. So each can be
walked by itself, in time that grows with the chart and not with its states.

`nesting` takes a chart apart into `regions`, `joining` checks that each join fits its fork, and
`walking` follows the tokens. `narrowing` cuts the game down to what an example run needs.
"""
