# The recursive autoencoder on MR, as in the program that the paper ran.
seed_everything: 0
data:
  class_path: MR
  init_args: {batch_size: 2300, by_length: true, eval_batch_size: 1000, dev_fraction: 0.05}
model:
  class_path: Autoencoder
  init_args:
    cell:
      class_path: AutoencoderCell
      init_args: {dim: 50, variant: program}
    leaves:
      class_path: OffsetTable
      init_args: {init_std: 0.001, min_count: 2}
    alpha: 0.2
    beta: 0.5
    l2: {cell: 1.0e-5, leaves: 1.0e-4, classifier: 1.0e-7}
    optimizer:
      class_path: torch.optim.LBFGS
      init_args: {max_iter: 14, max_eval: 100, history_size: 20, line_search_fn: strong_wolfe}
trainer:
  max_epochs: 5  # of 14 iterations each, so 70 in all
  check_val_every_n_epoch: 5  # the recipe keeps the last iterate
analyses: [Accuracy, Phrases, Cuts, Structure, RatingStudy]
