# The things that a text discusses, from your own labelled spans. It starts from the bundled model:
#   sentitree fit --config aspects --data.path spans.csv
seed_everything: 0
data:
  class_path: Spans
  init_args: {batch_size: 32, tokenisation: typed}
model:
  class_path: AspectTagger
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: PieceBag
      init_args: {tune: false, dropout: 0.3}
    dropout: 0.3
    aspect_weight: 3
    opinion_weight: 2
    start_from: bundled
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.002, fused: true}
    rates: {cell: 0.0005, leaf_layer: 0.0005}
    warmup: 0.05
trainer:
  max_epochs: 8
