# Stack this on an SST model's config to add the autoencoder paper's analyses:
#   sentitree fit --config sst_rn3 --config cuts
analyses+: [Cuts, Structure]
