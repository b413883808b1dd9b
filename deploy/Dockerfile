# From the repository's root: docker build -f deploy/Dockerfile -t latticetag .
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/latticetag \
    && /opt/latticetag/bin/pip install --no-cache-dir -c /source/constraints.txt '/source[audio,papers]'

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 latticetag \
    && useradd --uid 10001 --gid 10001 --create-home latticetag
COPY --from=build /opt/latticetag /opt/latticetag

# Code compiled for the builder's own processor would be compiled again on any other.
ENV PATH=/opt/latticetag/bin:$PATH \
    NUMBA_CACHE_DIR=/home/latticetag/compiled \
    NUMBA_CPU_NAME=generic \
    LATTICETAG_LOG_FORMAT=json
USER 10001:10001
WORKDIR /home/latticetag
# The demo compiles everything that a worker runs, and shows that the image works.
RUN latticetag demo

EXPOSE 8000
CMD ["latticetag", "worker", "--http", "0.0.0.0:8000"]
