# RN3 on a small synthetic treebank. It needs no download, and its scores say nothing about real text.
seed_everything: 0
data:
  class_path: Synthetic
  init_args: {batch_size: 50}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: RN3Cell
      init_args: {dim: 16}
    leaves:
      class_path: WordTable
      init_args: {init_std: 0.1}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.15}
trainer:
  max_epochs: 8
analyses: [Accuracy, Phrases, Probes]
