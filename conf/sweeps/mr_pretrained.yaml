# Tree-LSTMs over pretrained leaves, on MR. The published value is that of Kim's CNN (2014), with word2vec.
options: {analyses: []}
rows:
  - name: mr_treelstm
    config: mr_treelstm
    folds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    published: {test/root_acc: 81.5}
  - name: mr_roberta
    config: mr_roberta
    folds: [0, 1, 2]
