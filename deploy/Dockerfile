# From the repository's root: docker build -f deploy/Dockerfile -t sensebridge:0.1.0 .
FROM python:3.13 AS build
ENV SENSEBRIDGE_CACHE=/opt/sensebridge
WORKDIR /src
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY deploy/build.sh deploy/serving.txt deploy/
COPY bridge bridge
COPY ingest ingest
COPY index_mappings index_mappings
# --build-arg EXTRA=deep adds the runtime and the default models of mode deep.
ARG EXTRA=""
RUN deploy/build.sh /opt/venv "$EXTRA"

FROM python:3.13-slim
ENV PATH=/opt/venv/bin:$PATH SENSEBRIDGE_CACHE=/opt/sensebridge SENSEBRIDGE_HOST=0.0.0.0 \
    NUMBA_CACHE_DIR=/tmp/numba
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/sensebridge /opt/sensebridge
USER 10001:10001
EXPOSE 9201
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ.get(\"SENSEBRIDGE_PORT\", 9201)}/_sensebridge/health')"]
ENTRYPOINT ["sensebridge"]
CMD ["serve"]
