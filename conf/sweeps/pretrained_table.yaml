# The deeper cells over static vectors. The published values used word2vec and GloVe.
seeds: [0, 1, 2]
metrics: [test/root_acc, test/node_acc, test/binary_root_acc, probe/x_but_y, probe/negated_positive, probe/negated_negative, shape/parsed, shape/balanced, shape/random]
rows:
  - name: Deep RNN
    config: sst_drnn
    published: {test/root_acc: 49.8, test/binary_root_acc: 86.6}
  - name: Tree-LSTM
    config: sst_treelstm
    published: {test/root_acc: 51.0, test/binary_root_acc: 88.0}
