# What compose.yaml's trainer gets for each FLAVOUR. Asking for a GPU fails on a host without one.
services:
  cpu: {}
  cuda: &gpu
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
  cu126: *gpu
