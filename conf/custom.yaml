# Your own labelled sentences or trees, or a few corrections, starting from the bundled model:
#   sentitree fit --config custom --data.path reviews.csv
seed_everything: 0
data:
  class_path: Custom
  # Above 1, since a rare class's few rows teach less than their draws suggest.
  init_args: {tokenisation: typed, balance: 1.4, corrections: auto}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: PieceBag
      init_args: {dropout: 0.45}
    dropout: 0.1
    start_from: bundled
    adapting_rate: 0.1
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.008}
    rates: {leaves: 0.04, classifier: 0.03}
trainer:
  max_epochs: 6
  callbacks:
    - class_path: MovingAverage
      init_args: {horizon: 100, every: 10}
analyses: [Accuracy, Phrases]
