# A Tree-LSTM over fine-tuned RoBERTa, on MR's parsed sentences. Needs the `encoders` extra.
seed_everything: 0
data:
  class_path: MR
  init_args: {batch_size: 32, by_length: true, dev_fraction: 0.05}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 150}
    leaves:
      class_path: ContextualLeaves
      init_args: {name: FacebookAI/roberta-base, dim: 256, dropout: 0.1, frozen_layers: 5, encoder_dropout: false}
    dropout: 0.1
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.001, weight_decay: 0.01, fused: true}
    rates: {encoder: 4.0e-5}
    warmup: 0.06
trainer:
  max_epochs: 2
auto_precision: true
analyses: [Accuracy, Phrases]
