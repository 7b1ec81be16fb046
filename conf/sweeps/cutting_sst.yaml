# The same cuts on SST, and how the autoencoder's trees compare with the treebank's.
metrics: [test/root_acc, bracket_f1/induced, bracket_f1/left, bracket_f1/right, bracket_f1/random]
curves: [cut/extract, cut/subtree_label_free, cut/window_label_free]
rows:
  - name: RN3
    config: [sst_rn3, cuts]
    seeds: [0, 1, 2]
  - name: RAE
    config: mr_rae
    seeds: [0, 1, 2]
    options: {data: SST, data.task: binary}
