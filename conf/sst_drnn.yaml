# The deep recursive network over static vectors, on SST. Needs the `encoders` extra once.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: DeepRNNCell
      init_args: {dim: 80, layers: 3, dropout: 0.05}
    leaves:
      class_path: OffsetTable
      init_args: {vectors: "hf:intfloat/e5-base-v2", dim: 300, dropout: 0.5, word_dropout: 1}
    root_weight: 3
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.02}
    rates: {leaves: 0.1}
    warmup: 0.05
    l2: {cell: 1.0e-2, leaf_layer: 1.0e-2, classifier: 1.0e-4}
trainer:
  max_epochs: 10
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes, TreeShapes]
