# docker compose -f docker/compose.yaml up -d mlflow
# docker compose -f docker/compose.yaml run --rm trainer fit --config sst_rn3
name: sentitree

x-image: &image
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      FLAVOUR: ${FLAVOUR:-cpu}
  pull_policy: build  # or another FLAVOUR would get the image that is there already
  volumes:
    - runs:/work

services:
  mlflow:
    <<: *image
    entrypoint: [mlflow, server]
    # It listens on the container's network. The port is published on the host's loopback only.
    command:
      - --host=0.0.0.0
      - --port=5000
      - --workers=1
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
      - --backend-store-uri=sqlite:////work/mlruns/mlflow.db
      - --artifacts-destination=/work/mlruns/artifacts
    ports:
      - 127.0.0.1:5000:5000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:5000/health')"]
      interval: 5s
      retries: 24

  trainer:
    <<: *image
    extends: {file: flavours.yaml, service: "${FLAVOUR:-cpu}"}
    init: true
    shm_size: 1gb
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      XDG_CACHE_HOME: /work/cache
    depends_on:
      mlflow:
        condition: service_healthy

volumes:
  runs:
