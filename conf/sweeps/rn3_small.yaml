# RN3 at the paper's sizes, with a recipe like RNTN's, to compare with that row of rn3_table.
seeds: [0, 1, 2, 3, 4]
metrics: [test/root_acc, test/node_acc, test/binary_root_acc]
rows:
  - name: small RN3
    config: sst_rn3
    options:
      model.cell.dim: 40
      model.cell.hidden: 25
      model.leaves.dropout: 0.5
      model.leaves.word_dropout: 0.25
      model.optimizer.lr: 0.05
      model.rates: {leaves: 0.15, classifier: 0.05}
      model.l2: {cell: 1.0e-2, classifier: 1.0e-4}
      model.warmup: 0.02
      model.root_weight: 3
      trainer.max_epochs: 20
      trainer.callbacks.horizon: 500
