# From the repository's root:
#   docker build -f docker/Dockerfile -t sentitree .
#   docker build -f docker/Dockerfile -t sentitree --build-arg FLAVOUR=cuda .
#   docker build -f docker/Dockerfile -t sentitree --build-arg FLAVOUR=cu126 .
FROM python:3.14-slim

# torch's wheels bring their own CUDA libraries, so every flavour has this base image. `cuda` is
# torch's default build. Any other flavour is one of its indexes, such as `cu126` for an older driver.
ARG FLAVOUR=cpu
WORKDIR /src
COPY constraints.txt ./
# The tested torch has no build for CUDA 12, so that flavour takes the last one that has.
RUN case "$FLAVOUR" in cu12*) sed -i '/^torch==/d' constraints.txt ;; esac
RUN if [ "$FLAVOUR" != cuda ]; then wheels="--index-url https://download.pytorch.org/whl/$FLAVOUR"; fi \
    && pip install --no-cache-dir -c constraints.txt $wheels torch
COPY pyproject.toml README.md LICENSE ./
COPY conf conf
COPY sentitree sentitree
RUN pip install --no-cache-dir -c constraints.txt ".[encoders]"

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 1000 sentitree && install -d -o sentitree /work /work/mlruns
USER sentitree
WORKDIR /work
ENV MLFLOW_DISABLE_TELEMETRY=true
ENTRYPOINT ["sentitree"]
CMD ["fit", "--config", "demo"]
