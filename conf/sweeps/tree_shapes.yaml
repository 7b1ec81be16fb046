# How much the tree is worth: one model, trained and tested on each shape with root labels only.
seeds: [0, 1, 2]
metrics: [test/root_acc, test/binary_root_acc]
options: {data.root_only: true, model.root_weight: 1, trainer.max_epochs: 5, analyses: []}
rows:
  - {name: gold, config: sst_small}
  - {name: parsed, config: sst_small, options: {data.shape: parsed}}
  - {name: balanced, config: sst_small, options: {data.shape: balanced}}
  - {name: left-branching, config: sst_small, options: {data.shape: left}}
  - {name: right-branching, config: sst_small, options: {data.shape: right}}
  - {name: random, config: sst_small, options: {data.shape: random}}
