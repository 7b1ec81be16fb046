# Your own labelled sentences or trees, or a few corrections, starting from the bundled model:
#   sentitree fit --config custom --data.path reviews.csv
seed_everything: 0
data:
  class_path: Custom
  init_args: {tokenisation: typed, balance: auto, corrections: auto}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: PieceBag
      init_args: {dropout: 0.6}
    dropout: 0.1
    start_from: bundled
    refit: true
    fine_tune_from: 50
    adapting_rate: 0.5
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.003}
    rates: {leaves: 0.045, classifier: 0.04}
trainer:
  max_epochs: 4
analyses: [Accuracy, Phrases]
