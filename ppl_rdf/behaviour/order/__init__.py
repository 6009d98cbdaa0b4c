"""The order of any steps and branches, behind `Runs`.

selection    which occurrences a question is about
pairs        how two selections are related
adjacency    what a run can come to with no task between, by a search
from_regions the same with no search, for a properly nested chart
neighbours   the next, previous, first and last tasks, with their conditions
prospects    whether a run may and must come to some steps, through calls
"""
