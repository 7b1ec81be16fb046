# The model that ships in the package. `make bundle` runs this, with `bundled_teacher` as its
# --model.teacher. --data.path names the folder with the files. Needs the `encoders` extra.
seed_everything: 0
data:
  class_path: Mixture
  init_args:
    batch_size: 64
    tokenisation: typed
    noise: 0.3
    corpora:
      sst: {class_path: SST, init_args: {path: sst}}
      tweets: {class_path: Custom, init_args: {path: general/tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, balance: 0.5}}
      goemotions: {class_path: Custom, init_args: {path: general/goemotions-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02}}
      cebab: {class_path: Custom, init_args: {path: general/cebab-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, unlabelled: general/aspect_mams-train.tsv.gz}}
      clothing: {class_path: Custom, init_args: {path: general/clothing-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, train_limit: 15000, balance: 0.5}}
      finance: {class_path: Custom, init_args: {path: general/finance_tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, balance: 0.5}}
      dynasent_r1: {class_path: Custom, init_args: {path: general/dynasent_r1-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2, balance: 0.5}}
      dynasent_r2: {class_path: Custom, init_args: {path: general/dynasent_r2-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2}}
      lessons: {class_path: Lessons, init_args: {size: 20000}}
    untaught: [clothing, lessons]
    weights: {sst: 4, tweets: 0.8, goemotions: 0.7, clothing: 0.7, finance: 0.5, dynasent_r1: 5, dynasent_r2: 5, lessons: 0.6}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: PieceBag
      init_args: {name: FacebookAI/roberta-base, dim: 256, dropout: 0.45, min_count: 8, hide_names: true}
    dropout: 0.1
    root_weight: 10
    teacher_weight: 0.4
    calibrate: true
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.1}
    rates: {leaves: 0.025}
    l2: {cell: 5.0e-4, leaf_layer: 5.0e-4}
trainer:
  max_epochs: 8
  callbacks:
    - class_path: MovingAverage
      init_args: {horizon: 1500, every: 100}
then_test: false
