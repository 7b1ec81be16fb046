# A Tree-LSTM over fine-tuned RoBERTa, on SST. Needs the `encoders` extra.
seed_everything: 0
data:
  class_path: SST
  init_args: {batch_size: 32, by_length: true}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 150}
    leaves:
      class_path: ContextualLeaves
      init_args:
        name: FacebookAI/roberta-base
        dim: 256
        dropout: 0.1
        frozen_layers: 5
        encoder_dropout: false
        words:
          class_path: WordTable
          init_args: {vectors: "hf:intfloat/e5-base-v2", dim: 300, dropout: 0.3}
    dropout: 0.1
    root_weight: 6
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.002, weight_decay: 0.01, fused: true}
    rates: {encoder: 4.0e-5, table: 0.004, projection: 0.001}
    warmup: 0.06
trainer:
  max_epochs: 3
auto_precision: true
analyses: [Accuracy, Phrases, Probes]
