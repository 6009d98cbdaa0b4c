- id: ppl-check
  name: ppl check
  description: Finds deadlocks, slips and broken rules in process models.
  language: python
  entry: ppl check
  args: [., --keep-going]
  # Calls, messages and rules cross files, so any change checks the whole project.
  pass_filenames: false
  always_run: true
