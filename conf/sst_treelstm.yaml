# The binary Tree-LSTM over static vectors, on SST. Training needs the `encoders` extra.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 150}
    leaves:
      class_path: PieceTable
      init_args: {name: FacebookAI/roberta-base, whiten: 0.3, dropout: 0.65, word_dropout: 1}
    dropout: 0.3
    root_weight: 2
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.08}
    rates: {leaves: 0.018}
    l2: {cell: 3.0e-3, leaf_layer: 3.0e-3, classifier: 1.0e-4}
trainer:
  max_epochs: 12
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes, TreeShapes]
