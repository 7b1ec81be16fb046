# The deep recursive network over static vectors, on SST. Needs the `encoders` extra once.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: DeepRNNCell
      init_args: {dim: 100, layers: 3, dropout: 0.1}
    leaves:
      class_path: WordTable
      init_args: {vectors: "hf:intfloat/e5-base-v2", dim: 300, dropout: 0.5}
    dropout: 0.1
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.02}
    rates: {leaves: 0.05}
    l2: {cell: 1.0e-4, classifier: 1.0e-4}
trainer:
  max_epochs: 10
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes, TreeShapes]
