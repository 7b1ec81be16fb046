# Table 1 of Scheible and Schütze, on ten folds of MR. Step 100 stands for ∞.
folds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
metrics: [test/root_acc, structure/mean_height, structure/reverser_flips, structure/period_joins_word]
curves: [cut/extract, cut/train_extract, cut/noembed, cut/subtree, cut/window, cut/subtree_label_free, cut/window_label_free, cut/subtree_inverted, cut/window_inverted]
rows:
  - name: RAE
    config: mr_rae
    options:
      analyses: [Accuracy, Structure, {class_path: Cuts, init_args: {inverted: true}}]
    published: {test/root_acc: 76.8, structure/mean_height: 10, structure/reverser_flips: 31, structure/period_joins_word: 75}
  - name: cut in training
    config: mr_rae
    folds: [0, 1, 2]
    vary:
      model.max_level: [1, 2, 3, 5, 7, 10, 15, 20]
    options:
      analyses: [Cuts]
published_curves:
  cut/extract: {1: 77.30, 2: 75.98, 3: 75.61, 5: 74.86, 7: 76.08, 10: 76.17, 15: 76.75, 20: 76.75, 100: 76.75}
  cut/train_extract: {1: 77.67, 2: 68.95, 3: 54.60, 5: 52.60, 7: 54.04, 10: 62.02, 15: 63.23, 20: 63.60, 100: 77.24}
  cut/noembed: {1: 58.07, 2: 62.89, 3: 66.98, 5: 69.14, 7: 72.20, 10: 74.11, 15: 77.39, 20: 77.49, 100: 77.49}
  cut/subtree: {1: 25.33, 2: 25.33, 3: 26.17, 5: 27.67, 7: 55.25, 10: 71.58, 15: 77.02, 20: 76.74, 100: 77.20}
  cut/window: {1: 25.33, 2: 30.96, 3: 73.55, 5: 74.20, 7: 74.86, 10: 75.61, 15: 77.20, 20: 77.20, 100: 77.21}
