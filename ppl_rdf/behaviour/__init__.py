"""The token game, and all that follows from it: soundness, may and must, order, witnesses.

The questions that users ask:

    soundness/   `ppl check`: deadlocks and their kin, in a procedure or between pools
    relations/   `ppl relations`: which tasks occur, in what order, and through which calls
    rules/       `ppl check --rules`: a policy over classes of tasks
    diff/        `ppl diff`: what changed between two versions
    summary      what every conversion writes of a procedure
    waits        the three kinds of wait

Two ways of answering them. `calls` tries the first, and works out how each call can end:

    nested/      a walk through a chart whose forks are properly nested, in linear time
    space/       a search of the states of any chart's `game/`, within a budget

What both go by:

    moves        places, states and moves, and what is taken as given
    parts        the part that a step plays in its chart
    splits       which arcs a token can take
    triggers     what a step throws and catches
    assuming     assumptions, followed into calls; `deciding` settles conditions with them

`verdicts`, `witnesses` and `printing` are what all reports are made of.
"""
