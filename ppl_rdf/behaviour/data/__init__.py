"""What conditions and variables allow, as a layer over the token game. See docs/data.md.

    variables     the variables of a condition, and renaming them
    branches      one split: when each way out is taken, and when none is
    sites         where variables are tested, and which tests can see one value
    writes        which steps can change which variables
    assignments   what scripts, mappings and `set` make of other variables
    calls         how variables reach a callee; `first_tests` has what it tests of them
    returns       what a callee settles of the tests that follow its call
    free_tests    the tests that go either way though values may settle them, which are marked
    procedure     all that one procedure tests, and what its game is told of that
    context       that for each way in which a procedure is called, for `CallSummaries`
    indifference  the sources whose summaries no value can change, which need none of that
    lifetimes     where in a game a tested value can still come to another test
    knowledge     what a state knows, as a `bdd` over the bits of an `encoding`
    guards        what each move asks and tells of that
    tracked_game  the game with those guards; `replay` makes that of an unfolded procedure
    examples      the `values` and undeclared writes of a run; `witnesses` seeks the fewest
    atoms         whether a planning domain allows a witness, by a `binding_search`
    avoidance     the runs whose calls get just some values, for what calls ensure together
    warnings      gaps, overlaps, dead branches, flows with no condition and misspelt variables

Each split is settled by itself, which is all that most charts need. Only where two tests can see
one value do states carry knowledge.
"""
