# On top of `aspects`: the aspect model that ships in the package. --data.path names MAMS's spans.
data:
  init_args: {test_fraction: 0, dev_fraction: 0.08, swaps: 1, lessons: 5000}
trainer:
  max_epochs: 5
