# The best autoencoder on MR, without and with pretrained vectors.
folds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
options: {analyses: []}
rows:
  - name: mr_best
    config: mr_best
  - name: mr_vectors
    config: mr_vectors
    published: {test/root_acc: 77.7}
