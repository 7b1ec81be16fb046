# The mean of a phrase's word vectors, on SST.
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: VecAvgCell
      init_args: {dim: 30}
    leaves:
      class_path: WordTable
      init_args: {word_dropout: 0.25}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.2}
    root_weight: 38  # a long phrase's mean is near zero, so unweighted roots all come out neutral
    l2: {classifier: 1.0e-4}
trainer:
  max_epochs: 20
  callbacks:
    - class_path: MovingAverage
analyses: [Accuracy, Phrases, Probes]
