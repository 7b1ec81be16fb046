# The size, batch and optimiser that every side of the benchmark uses.
seed_everything: 0
data:
  class_path: SST
  init_args: {batch_size: 25}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: RN3Cell
      init_args: {dim: 35, hidden: 25, activation: relu}
    leaves:
      class_path: WordTable
      init_args: {dim: 35, lowercase: false, init_std: 0.06}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.01}
trainer:
  max_epochs: 3
