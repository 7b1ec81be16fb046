# The search of Sharif and Karkeh Abadi over RN3's two sizes, for their 15 epochs and on dev alone.
seeds: [0, 1, 2]
metrics: [best_val/root_acc, best_val/node_acc]
options: {then_test: false, trainer.max_epochs: 15, model.leaves.dropout: 0.5}
rows:
  - name: RN3
    config: sst_rn3
    pool: false
    vary:
      model.cell.dim: [20, 30, 40, 80]
      model.cell.hidden: [10, 25, 50]
