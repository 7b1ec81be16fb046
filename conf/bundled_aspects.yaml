# On top of `aspects`: the aspect model that ships in the package. --data.path names the spans of
# MAMS and DMASTE.
data:
  init_args: {test_fraction: 0, dev_fraction: 0.08, swaps: 2, lessons: 12000, detokenise: true}
model:
  init_args:
    leaves:
      init_args: {dropout: 0.35}
    aspect_weight: 3.4
    unmarked_weight: 0.3
    opinion_weight: 1.2
    rates: {cell: 0.0002, leaf_layer: 0.0002}
trainer:
  max_epochs: 3
