# From the repository's root:
#   docker build -f docker/Dockerfile -t sentitree .
#   docker build -f docker/Dockerfile -t sentitree --build-arg FLAVOUR=cuda .
FROM python:3.11-slim

# torch's default wheel brings its own CUDA libraries, so both flavours share this base image.
ARG FLAVOUR=cpu
ARG CPU_WHEELS="--index-url https://download.pytorch.org/whl/cpu"
WORKDIR /src
COPY constraints.txt ./
RUN case "$FLAVOUR" in cpu) wheels="$CPU_WHEELS" ;; cuda) wheels="" ;; *) echo "FLAVOUR is cpu or cuda"; exit 1 ;; esac \
    && pip install --no-cache-dir -c constraints.txt --no-deps $wheels torch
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
