# Put POSTGRES_PASSWORD and ORBIT_OWNER_KEY in a file named .env beside this one. See docs/guides/deployment.md.
name: orbit

x-orbit: &orbit
  build: .
  user: "10001"
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - orbit:/data

x-settings: &settings
  ORBIT_DATABASE_URL: postgresql://orbit@database/orbit
  # Apart from the URL, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example to the output of openssl rand -hex 32}
  ORBIT_PUBLIC_URL: ${ORBIT_PUBLIC_URL:-http://127.0.0.1:7420}
  ORBIT_TIMEZONE: ${ORBIT_TIMEZONE:-UTC}
  ORBIT_LOG_FORMAT: json
  # These are passed on only if they are set.
  ORBIT_BLOB_URL:
  ORBIT_EMBEDDING_MODEL:
  ORBIT_RERANKER_MODEL:
  ORBIT_EVENT_RETENTION_DAYS:
  ORBIT_MAX_UPLOAD_BYTES:
  ORBIT_OAUTH_CLIENT_DOCUMENTS:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_REGION:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT:
  AWS_ENDPOINT_URL:
  AWS_ENDPOINT_URL_S3:
  AWS_VIRTUAL_HOSTED_STYLE_REQUEST:
  HF_ENDPOINT:
  HF_TOKEN:

services:
  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    # 25 connections for each API process, and 75 for the worker, a second one and your own tools.
    command: [sh, -c, 'exec docker-entrypoint.sh postgres -c max_connections=$$((25 * ${ORBIT_WORKERS:-2} + 75))']
    environment:
      POSTGRES_USER: orbit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, orbit]
      interval: 5s
      retries: 12

  orbit:
    <<: *orbit
    command: [serve, --host, 0.0.0.0, --workers, "${ORBIT_WORKERS:-2}"]
    environment:
      <<: *settings
      ORBIT_OWNER_KEY: ${ORBIT_OWNER_KEY:?Set ORBIT_OWNER_KEY, for example to the output of openssl rand -hex 32}
      ORBIT_ALLOWED_HOSTS: orbit,host.docker.internal,${ORBIT_ALLOWED_HOSTS:-}
      ORBIT_RUN_JOBS: "false"
      # The port is open only to this host, whose proxy arrives from the gateway of Docker's network.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,172.16.0.0/12}
    ports:
      - 127.0.0.1:7420:7420
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:7420/readyz', timeout=5)"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *orbit
    command: [worker]
    environment: *settings
    depends_on:
      orbit: {condition: service_healthy}

volumes:
  database:
  orbit:
