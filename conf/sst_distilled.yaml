# sst_treelstm's static leaves, taught by a fine-tuned encoder. Training needs the `encoders` extra.
#   sentitree fit --config sst_distilled --model.teacher RUN_ID --data.unlabelled more_reviews.txt
seed_everything: 0
data:
  class_path: SST
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 256}
    leaves:
      class_path: PieceTable
      init_args: {name: FacebookAI/roberta-base, whiten: 0.15, dropout: 0.55, word_dropout: 1, min_count: 2}
    dropout: 0.1
    root_weight: 5
    teacher: teacher  # an exported folder of that name, unless a flag names another
    teacher_weight: 2
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.04}
    rates: {leaves: 0.015}
    l2: {cell: 2.0e-3, leaf_layer: 1.0e-3}
trainer:
  max_epochs: 8
  callbacks:
    - class_path: MovingAverage
      init_args: {horizon: 1500, every: 50}
analyses: [Accuracy, Phrases, Probes]
