# The table and the n-gram curves of Sharif and Karkeh Abadi.
seeds: [0, 1, 2, 3, 4]
metrics: [test/root_acc, test/node_acc, test/binary_root_acc]
curves: [test/ngram_acc, test/ngram_acc_cumulative]
rows:
  - name: VecAvg
    config: sst_vecavg
    published: {test/root_acc: 32.7, test/node_acc: 73.3, test/binary_root_acc: 80.1}
  - name: RNN
    config: sst_rnn
    published: {test/root_acc: 43.2, test/node_acc: 79.0, test/binary_root_acc: 82.4}
  - name: RNTN
    config: sst_rntn
    published: {test/root_acc: 45.7, test/node_acc: 80.7, test/binary_root_acc: 85.4}
  - name: RN3
    config: sst_rn3
    published: {test/root_acc: 47.2, test/node_acc: 81.3}
