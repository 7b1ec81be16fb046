# Stack this on mr_rae for the formulas as the paper writes them:
#   sentitree fit --config mr_rae --config mr_paper
model:
  init_args:
    cell:
      init_args: {variant: paper}
