# How much the tree is worth: one model, trained and tested on each shape with root labels only.
seeds: [0, 1, 2]
metrics: [test/root_acc, test/binary_root_acc]
options: {data.root_only: true, model.root_weight: 1, trainer.max_epochs: 5, analyses: []}
rows:
  - {name: gold, config: bundled}
  - {name: parsed, config: bundled, options: {data.shape: parsed}}
  - {name: balanced, config: bundled, options: {data.shape: balanced}}
  - {name: left-branching, config: bundled, options: {data.shape: left}}
  - {name: right-branching, config: bundled, options: {data.shape: right}}
  - {name: random, config: bundled, options: {data.shape: random}}
