# The most accurate autoencoder on MR without pretraining. Its leaves know word pairs, and it follows
# the paper's finding: trees are trained, but the sentence is classified from the leaves alone.
seed_everything: 0
data:
  class_path: MR
  init_args: {batch_size: 300, eval_batch_size: 1000, dev_fraction: 0.02}
model:
  class_path: Autoencoder
  init_args:
    cell:
      class_path: AutoencoderCell
      init_args: {dim: 8, variant: paper}
    leaves:
      class_path: BigramTable
      init_args: {init_std: 0.001}
    alpha: 0.02
    beta: 0.05
    feature_level: 1
    classifier_l2: 1.0
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.3}
    rates: {pairs: 0.15, cell: 0.003, classifier: 0.003}
trainer:
  max_epochs: 3
  check_val_every_n_epoch: 3
analyses: [Accuracy, Phrases, Cuts, Structure, RatingStudy]
