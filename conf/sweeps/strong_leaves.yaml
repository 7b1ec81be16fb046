# Does the tree matter once the leaves are strong? Each kind of leaves under a Tree-LSTM, with the
# cuts, and under the plain mean of the words, which learns from the sentences' labels alone.
metrics: [test/root_acc, test/node_acc, test/binary_root_acc]
curves: [cut/extract, cut/subtree_label_free, cut/window_label_free]
rows:
  - name: static mean
    config: sst_treelstm
    seeds: [0, 1, 2]
    options: {model.cell: VecAvgCell, data.root_only: true, analyses: []}
  - name: static tree
    config: sst_treelstm
    seeds: [0, 1, 2]
    options: {analyses+: Cuts}
  - name: RoBERTa mean
    config: sst_roberta
    options: {model.cell: VecAvgCell, data.root_only: true, analyses: []}
  - name: RoBERTa tree
    config: sst_roberta
    options: {analyses+: Cuts}
