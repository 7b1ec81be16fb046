# The span parser, trained on SST's own brackets.
seed_everything: 0
data:
  class_path: SST
  init_args: {batch_size: 48, by_length: true}
model:
  class_path: Parser
  init_args:
    leaves:
      class_path: WordTable
      init_args: {dim: 64, init_std: 0.1, dropout: 0.35, word_dropout: 1.0, min_count: 2}
    hidden: 96
    layers: 2
    dropout: 0.33
    optimizer:
      class_path: torch.optim.Adam
      init_args: {lr: 0.005, betas: [0.9, 0.95], fused: true}
    warmup: 0.03
trainer:
  max_epochs: 18
  gradient_clip_val: 5
  callbacks:
    - class_path: MovingAverage
