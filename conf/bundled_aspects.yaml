# On top of `aspects`: the aspect model that ships in the package. --data.path names MAMS's spans.
data:
  init_args: {test_fraction: 0, dev_fraction: 0.08, swaps: 2, lessons: 12000}
model:
  init_args:
    leaves:
      init_args: {dropout: 0.45}
    rates: {cell: 0.0002, leaf_layer: 0.0002}
trainer:
  max_epochs: 3
