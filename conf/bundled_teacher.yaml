# The teacher of the bundled model: MiniLM under a Tree-LSTM, on a sample of the labelled corpora.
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
      tweets: {class_path: Custom, init_args: {path: general/tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, balance: 0.5}}
      goemotions: {class_path: Custom, init_args: {path: general/goemotions-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02}}
      cebab: {class_path: Custom, init_args: {path: general/cebab-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02}}
      clothing: {class_path: Custom, init_args: {path: general/clothing-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, balance: 0.5}}
      finance: {class_path: Custom, init_args: {path: general/finance_tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.04, balance: 0.5}}
      dynasent_r1: {class_path: Custom, init_args: {path: general/dynasent_r1-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2, balance: 0.5}}
      dynasent_r2: {class_path: Custom, init_args: {path: general/dynasent_r2-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2}}
      play_apps: {class_path: Custom, init_args: {path: general/play_apps-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02}}
      amazon_apps: {class_path: Custom, init_args: {path: general/amazon_apps-train.tsv.gz, test_fraction: 0, dev_fraction: 0.04}}
      amazon_products: {class_path: Custom, init_args: {path: general/amazon_products-train.tsv.gz, test_fraction: 0, dev_fraction: 0.03, balance: 0.5}}
      hotels: {class_path: Custom, init_args: {path: general/hotels-train.tsv.gz, test_fraction: 0, dev_fraction: 0.05}}
      senti4sd: {class_path: Custom, init_args: {path: general/senti4sd-train.tsv.gz, test_fraction: 0, dev_fraction: 0.1}}
      lessons: {class_path: Lessons, init_args: {size: 160000}}
    weights: {sst: 2, tweets: 0.4, goemotions: 0.55, cebab: 0.5, clothing: 0.08, finance: 0.7, dynasent_r1: 2, dynasent_r2: 2, play_apps: 0.22, amazon_apps: 0.15, amazon_products: 0.15, hotels: 0.4, senti4sd: 0.5, lessons: 0.15}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: ContextualLeaves
      init_args: {name: sentence-transformers/all-MiniLM-L6-v2, dim: 192, dropout: 0.1, encoder_dropout: false}
    dropout: 0.1
    root_weight: 10
    optimizer:
      class_path: torch.optim.AdamW
      init_args: {lr: 0.002, weight_decay: 0.01, fused: true}
    rates: {encoder: 1.5e-4, projection: 0.001}
    warmup: 0.06
trainer:
  max_epochs: 1
  gradient_clip_val: 20
auto_precision: true
then_test: false
