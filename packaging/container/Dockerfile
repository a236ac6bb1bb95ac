# From the repository's root: docker build -f packaging/container/Dockerfile -t adit .
# This file has never been built; see docs/install.md.

FROM debian:12 AS build
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates make
COPY . /src
RUN make -C /src static

# The NVIDIA container runtime mounts the driver, so no CUDA library is needed here.
FROM ubuntu:24.04
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/adit-static /usr/local/bin/adit
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
# For Neptune blocks that could not be delivered.
RUN install -d -m 700 -o 65534 -g 65534 /var/lib/adit
ENV STATE_DIRECTORY=/var/lib/adit
VOLUME /var/lib/adit
USER 65534:65534
ENTRYPOINT ["adit"]
CMD ["--help"]
