# A small Tree-LSTM over static vectors, on SST. Training needs the `encoders` extra.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: WordTable
      init_args: {vectors: "hf:intfloat/e5-base-v2", dim: 110, dropout: 0.35, word_dropout: 0.05}
    dropout: 0.2
    root_weight: 3
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.05}
    rates: {leaves: 0.02}
    l2: {cell: 1.0e-3, classifier: 1.0e-4}
trainer:
  max_epochs: 12
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes, TreeShapes]
