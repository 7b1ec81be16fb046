# Pass the teacher and the further texts as flags: --model.teacher RUN_ID --data.unlabelled FILE
seeds: [0, 1, 2]
metrics: [test/root_acc, test/node_acc, test/binary_root_acc, probe/x_but_y, probe/negated_positive, probe/negated_negative]
rows:
  - {name: sst_distilled, config: sst_distilled}
