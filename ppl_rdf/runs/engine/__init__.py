"""The inside of the executor. Each instance of a procedure plays the token game.

| Module | For |
|---|---|
| `state` | Everything that changes in a run; failing and cancelling |
| `programs`, `frames` | A procedure's game, and one instance of it with its variables |
| `agenda` | An instance's tokens, and whose turn it is |
| `steps` | What each kind of step does with its turn. It hands on to the rest |
| `branches`, `loops` | The way out of a step; the rounds of a loop |
| `tasks`, `calls`, `primitives` | Any task; one with procedures; a primitive one |
| `selection` | Choosing and beginning procedures |
| `messages` | Messages, signals and escalations |
| `resume` | The state that a saved trace ends in |
"""
