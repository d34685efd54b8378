FROM python:3.11-slim-bookworm AS build
# For a Dask cluster: --build-arg EXTRAS=[cluster]
ARG EXTRAS=""
COPY . /source
RUN python -m venv /opt/chaffwall && /opt/chaffwall/bin/pip install --no-cache-dir "/source${EXTRAS}"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin chaffwall \
    && install --directory --owner chaffwall --group chaffwall --mode 700 /data
COPY --from=build /opt/chaffwall /opt/chaffwall
ENV PATH=/opt/chaffwall/bin:$PATH CHAFFWALL_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=15s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["chaffwall"]
CMD ["serve", "--host", "0.0.0.0"]
