# The recursive neural tensor network, on SST.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: RNTNCell
      init_args: {dim: 25, activation: tanh}
    leaves:
      class_path: WordTable
      init_args: {dropout: 0.5, word_dropout: 0.25}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.04}
    rates: {leaves: 0.15, tensor: 0.002}
    warmup: 0.02
    root_weight: 3
    l2: {cell: 1.0e-2, classifier: 1.0e-4}
trainer:
  max_epochs: 14
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes]
