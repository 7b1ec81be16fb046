# Your own labelled sentences or trees, starting from the bundled model:
#   sentitree fit --config custom --data.path reviews.csv
seed_everything: 0
data:
  class_path: Custom
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: WordTable
      init_args: {dropout: 0.3, init_std: 0.1}
    dropout: 0.2
    start_from: bundled
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.02}
    rates: {leaves: 0.05}
trainer:
  max_epochs: 10
  callbacks:
    - class_path: MovingAverage
      init_args: {horizon: 200, every: 5}
analyses: [Accuracy, Phrases]
