# Stack this on a model's config to train on every GPU of the machine:
#   sentitree fit --config sst_treelstm --config multi_gpu
# data.batch_size is the batch over all devices together, so the result is that of one device.
trainer:
  accelerator: gpu
  devices: -1
  strategy: ddp
