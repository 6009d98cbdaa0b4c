"""The inside of the executor. Each instance of a procedure plays the token game.

| Module | For |
|---|---|
| `state` | Everything that changes in a run; failing and cancelling |
| `programs`, `frames` | A procedure's game, and one instance of it |
| `agenda`, `variables` | What an instance holds: its tokens, in turn, and its values |
| `stepping` | What each kind of step does with its turn. It hands on to the rest |
| `branching`, `repeating` | The way out of a step; the rounds of a loop |
| `tasks`, `calling`, `performing` | Any task; one with procedures; a primitive one |
| `intending` | Choosing and beginning procedures |
| `mail` | Messages, signals and escalations |
| `resuming` | The state that a saved trace ends in |
"""
