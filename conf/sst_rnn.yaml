# The recursive neural network, on SST.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: RNNCell
      init_args: {dim: 30, activation: tanh}
    leaves:
      class_path: WordTable
      init_args: {dropout: 0.5, word_dropout: 0.25}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.03}
    rates: {leaves: 0.1}
    l2: {cell: 1.0e-4, classifier: 1.0e-4}
trainer:
  max_epochs: 20
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes]
