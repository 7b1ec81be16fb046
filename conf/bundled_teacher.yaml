# The teacher of the bundled model: RoBERTa under a Tree-LSTM, on a sample of the same corpora.
# --data.path names the folder with the files. Needs the `encoders` extra.
seed_everything: 0
data:
  class_path: Mixture
  init_args:
    batch_size: 32
    by_length: true
    tokenisation: typed
    corpora:
      sst: {class_path: SST, init_args: {path: sst}}
      tweets: {class_path: Custom, init_args: {path: general/tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, train_limit: 7000, balance: 0.5}}
      goemotions: {class_path: Custom, init_args: {path: general/goemotions-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, train_limit: 6000}}
      cebab: {class_path: Custom, init_args: {path: general/cebab-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, train_limit: 2500}}
      clothing: {class_path: Custom, init_args: {path: general/clothing-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, train_limit: 9000, balance: 1}}
      finance: {class_path: Custom, init_args: {path: general/finance_tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, train_limit: 1500, balance: 0.5}}
      dynasent_r1: {class_path: Custom, init_args: {path: general/dynasent_r1-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2, balance: 0.5}}
      dynasent_r2: {class_path: Custom, init_args: {path: general/dynasent_r2-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2}}
      lessons: {class_path: Lessons, init_args: {size: 5000}}
    weights: {sst: 1.3, clothing: 0.1, dynasent_r1: 2, dynasent_r2: 2}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 150}
    leaves:
      class_path: ContextualLeaves
      init_args: {name: FacebookAI/roberta-base, dim: 256, dropout: 0.1, frozen_layers: 4, encoder_dropout: false}
    dropout: 0.1
    root_weight: 10
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.002, weight_decay: 0.01, fused: true}
    rates: {encoder: 5.0e-5, projection: 0.001}
    warmup: 0.06
trainer:
  max_epochs: 1
  gradient_clip_val: 20
auto_precision: true
then_test: false
