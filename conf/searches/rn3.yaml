# The search behind `sst_rn3`: its sizes, rates and regularisation.
config: sst_rn3
trials: 120
prune_after: 5
options: {trainer.max_epochs: 12}
search:
  model.cell.dim: {low: 48, high: 112, step: 16}
  model.cell.hidden: {low: 32, high: 128, step: 32}
  model.optimizer.lr: {low: 0.02, high: 0.15, log: true}
  model.rates.leaves: {low: 0.08, high: 0.8, log: true}
  model.rates.classifier: {low: 0.01, high: 0.3, log: true}
  model.leaves.dropout: {low: 0.4, high: 0.75}
  model.leaves.word_dropout: {low: 0.05, high: 3.0, log: true}
  model.l2.cell: {low: 0.001, high: 0.03, log: true}
  model.l2.classifier: {low: 0.0001, high: 0.1, log: true}
  model.root_weight: {low: 1.0, high: 5.0, log: true}
  model.warmup: {low: 0.01, high: 0.4, log: true}
  data.batch_size: [10, 16, 25]
  trainer.callbacks.horizon: [250, 1000, 4000]
