# A model to ship in the package. `make bundle` runs this, and adds `bundled_teacher` to its
# teachers. --data.path names the folder with the files. Needs the `encoders` extra.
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
      cebab: {class_path: Custom, init_args: {path: general/cebab-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02}}
      clothing: {class_path: Custom, init_args: {path: general/clothing-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02, balance: 0.7}}
      finance: {class_path: Custom, init_args: {path: general/finance_tweets-train.tsv.gz, test_fraction: 0, dev_fraction: 0.04, balance: 0.5}}
      dynasent_r1: {class_path: Custom, init_args: {path: general/dynasent_r1-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2, balance: 0.5}}
      dynasent_r2: {class_path: Custom, init_args: {path: general/dynasent_r2-train.tsv.gz, test_fraction: 0, dev_fraction: 0.2}}
      play_apps: {class_path: Custom, init_args: {path: general/play_apps-train.tsv.gz, test_fraction: 0, dev_fraction: 0.02}}
      amazon_apps: {class_path: Custom, init_args: {path: general/amazon_apps-train.tsv.gz, test_fraction: 0, dev_fraction: 0.04}}
      amazon_products: {class_path: Custom, init_args: {path: general/amazon_products-train.tsv.gz, test_fraction: 0, dev_fraction: 0.03, balance: 0.7}}
      hotels: {class_path: Custom, init_args: {path: general/hotels-train.tsv.gz, test_fraction: 0, dev_fraction: 0.05}}
      senti4sd: {class_path: Custom, init_args: {path: general/senti4sd-train.tsv.gz, test_fraction: 0, dev_fraction: 0.1}}
      lessons: {class_path: Lessons, init_args: {size: 160000}}
      questions: {class_path: Unlabelled, init_args: {unlabelled: [general/support_banking77.tsv.gz, general/support_nlupp.tsv.gz, general/support_clinc150.tsv.gz]}}
      restaurant_sentences: {class_path: Unlabelled, init_args: {unlabelled: [general/aspect_mams-train.tsv.gz, general/cebab-train.tsv.gz]}}
    untaught: [clothing, amazon_products, lessons]
    weights: {sst: 4, clothing: 0.6, finance: 1.5, dynasent_r1: 6, dynasent_r2: 6, play_apps: 0.7, amazon_apps: 0.5, amazon_products: 0.3, lessons: 0.9, questions: 0.3, restaurant_sentences: 0.8}
model:
  class_path: TreeClassifier
  init_args:
    cell:
      class_path: TreeLSTMCell
      init_args: {dim: 96}
    leaves:
      class_path: PieceBag
      init_args: {name: FacebookAI/roberta-base, dim: 256, dropout: 0.45, min_count: 8, hide_names: true, hide_groups: true}
    dropout: 0.1
    root_weight: 10
    teacher: [bundled]  # it knows phrases best, and keeps answers from changing without cause
    teacher_weight: 1.2
    calibrate: true
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.1}
    rates: {leaves: 0.022}
    l2: {cell: 1.0e-4, leaf_layer: 1.0e-4}
trainer:
  max_epochs: 8
  callbacks:
    - class_path: MovingAverage
      init_args: {horizon: 1500, every: 100}
then_test: false
