FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/orbit && /opt/orbit/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --system --uid 10001 --home-dir /data orbit && install -d -o orbit -m 700 /data
COPY --from=build /opt/orbit /opt/orbit
ENV PATH=/opt/orbit/bin:$PATH ORBIT_HOME=/data HF_HOME=/data/models KF_RULE_CACHE_DIR=/data/models/secret-rules ORBIT_LOG_FORMAT=json
USER orbit
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["orbit"]
CMD ["serve", "--host", "0.0.0.0"]
