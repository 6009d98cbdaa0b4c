"""Checking procedures for deadlocks, loops with no way out, and their kin.

sites          where a search shows a fault; `deadlocks` and `meetings` leave out consequences
faults         each site with a run to it; `coordination` has those between pools
check          puts them in a `report`, with what `conditions` and `uncaught` add
"""
