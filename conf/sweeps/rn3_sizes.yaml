# The search of Sharif and Karkeh Abadi over RN3's two sizes, on dev data alone.
seeds: [0, 1, 2]
metrics: [best_val/root_acc, best_val/node_acc]
options: {then_test: false}
rows:
  - name: RN3
    config: sst_rn3
    pool: false
    vary:
      model.cell.dim: [20, 30, 40, 100]
      model.cell.hidden: [10, 25, 100]
