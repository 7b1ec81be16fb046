# The most accurate autoencoder on MR without pretraining.
seed_everything: 0
data:
  class_path: MR
  init_args: {batch_size: 100, eval_batch_size: 1000, dev_fraction: 0.05}
model:
  class_path: Autoencoder
  init_args:
    cell:
      class_path: AutoencoderCell
      init_args: {dim: 20, variant: program}
    leaves:
      class_path: BigramTable
      init_args: {dropout: 0.3}
    label_loss: cross_entropy
    beta: 0.1
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.03}
trainer:
  max_epochs: 3
  check_val_every_n_epoch: 3
analyses: [Accuracy, Phrases, Cuts, Structure, RatingStudy]
