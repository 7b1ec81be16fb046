# The recursive nested neural network, on SST. The settings come from conf/searches/rn3.yaml.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: RN3Cell
      init_args: {dim: 112, hidden: 96, activation: relu}
    leaves:
      class_path: WordTable
      init_args: {dropout: 0.7, word_dropout: 0.666}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.0392}
    rates: {leaves: 0.136, classifier: 0.0353}
    warmup: 0.0104
    root_weight: 1.84
    l2: {cell: 4.32e-3, classifier: 2.31e-4}
trainer:
  max_epochs: 24
  callbacks:
    - class_path: MovingAverage
      init_args: {horizon: 4000}
analyses: [Accuracy, Phrases, Probes]
