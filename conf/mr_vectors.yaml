# The autoencoder on MR, starting from static vectors. Needs the `encoders` extra once.
seed_everything: 0
data:
  class_path: MR
  init_args: {batch_size: 100, eval_batch_size: 1000, dev_fraction: 0.05}
model:
  class_path: Autoencoder
  init_args:
    cell:
      class_path: AutoencoderCell
      init_args: {dim: 50, variant: program}
    leaves:
      class_path: BigramTable
      init_args: {vectors: "hf:intfloat/e5-base-v2", dim: 50, dropout: 0.2}
    label_loss: cross_entropy
    beta: 0.1
    rates: {leaves: 0.06}
    l2: {cell: 1.0e-3}
    optimizer:
      class_path: sentitree.tasks.RowAdagrad
      init_args: {lr: 0.03}
trainer:
  max_epochs: 1
analyses: [Accuracy, Phrases, Cuts, Structure, RatingStudy]
