# `custom` on five different splits of the file that --data.path names.
rows:
  - name: custom
    config: custom
    vary:
      data.split_seed: [0, 1, 2, 3, 4]
