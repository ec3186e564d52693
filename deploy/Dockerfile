# From the repository's root:  docker build -f deploy/Dockerfile -t tdtstream .
FROM python:3.11-slim AS base
# Kernels compiled for a generic CPU load on every machine of the same architecture.
ENV PATH=/opt/tdtstream/bin:$PATH NUMBA_CPU_NAME=generic

FROM base AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE tools/constraints.txt deploy/compile-kernels.sh ./
COPY tdtstream tdtstream
RUN python -m venv --without-pip /opt/tdtstream \
    && pip --python /opt/tdtstream/bin/python install --no-cache-dir --constraint constraints.txt \
        '.[avro,encoder,protobuf]'
RUN NUMBA_CACHE_DIR=/opt/tdtstream/kernels sh compile-kernels.sh

FROM base
COPY --from=build /opt/tdtstream /opt/tdtstream
# Only /tmp need be writable. Off loopback, the API and dashboard answer only to a token.
ENV NUMBA_CACHE_DIR=/tmp/kernels HF_HOME=/tmp/huggingface TDTSTREAM_HTTP__HOST=0.0.0.0
USER 10001:10001
EXPOSE 8080
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/healthz')"]
# numba reads a cache only where it could also write.
ENTRYPOINT ["sh", "-c", "cp -R /opt/tdtstream/kernels /tmp && exec tdtstream \"$@\"", "tdtstream"]
CMD ["run"]
