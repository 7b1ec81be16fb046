# The binary Tree-LSTM over static vectors, on MR's parsed sentences. Training needs the `encoders` extra.
seed_everything: 0
data:
  class_path: MR
  init_args: {dev_fraction: 0.05}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 150}
    leaves:
      class_path: OffsetTable
      init_args: {vectors: "hf:intfloat/e5-base-v2", whiten: 0.3, dropout: 0.65, word_dropout: 1}
    dropout: 0.3
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.04}
    rates: {leaves: 0.01}
    l2: {cell: 1.0e-3, leaf_layer: 1.0e-4, classifier: 1.0e-4}
trainer:
  max_epochs: 6
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases]
