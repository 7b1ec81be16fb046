# The deep recursive network over static vectors, on SST. Training needs the `encoders` extra.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: DeepRNNCell
      init_args: {dim: 128, layers: 3, dropout: 0.05}
    leaves:
      class_path: PieceTable
      init_args: {name: FacebookAI/roberta-base, whiten: 0.3, dropout: 0.6, word_dropout: 1}
    dropout: 0.2
    root_weight: 4
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.04}
    rates: {leaves: 0.02}
    warmup: 0.05
    l2: {cell: 3.0e-3, leaf_layer: 3.0e-3, classifier: 1.0e-4}
trainer:
  max_epochs: 20
  gradient_clip_val: 25  # one steep batch would slow AdaGrad for good
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes, TreeShapes]
