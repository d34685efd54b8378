# There is no default password. Make a private .env first:
#   (umask 077; printf 'POSTGRES_PASSWORD=%s\nCHAFFWALL_ADMIN_KEY=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) > .env)
#   docker compose up --detach
# For a Dask cluster, add CHAFFWALL_DASK_SCHEDULER=tcp://dask-scheduler:8786 to .env, then:
#   docker compose --profile dask up --detach --scale dask-worker=4
name: chaffwall

x-container: &container
  build:
    context: .
    args:
      EXTRAS: "[cluster]"
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-environment: &environment
  CHAFFWALL_DATABASE_URL: postgresql://chaffwall@postgres/chaffwall
  # Apart from the URL, so that the password may hold any character.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as the top of docker-compose.yml shows}
  CHAFFWALL_TRUSTED_PROXIES: ${CHAFFWALL_TRUSTED_PROXIES:-}
  CHAFFWALL_ADDRESS_DAYS: ${CHAFFWALL_ADDRESS_DAYS:-}

services:
  api:
    <<: *container
    command: [serve, --host, 0.0.0.0, --workers, "${API_WORKERS:-1}"]
    environment:
      <<: *environment
      CHAFFWALL_ADMIN_KEY: ${CHAFFWALL_ADMIN_KEY:?set it in .env, to 32 characters or more}
      CHAFFWALL_METRICS_KEY: ${CHAFFWALL_METRICS_KEY:-}
      CHAFFWALL_JOB_SLOTS: "0"
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"] # put a proxy with TLS in front
    networks: [default, database]
    stop_grace_period: 40s
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: *container
    command: [worker]
    environment:
      <<: *environment
      CHAFFWALL_DASK_SCHEDULER: ${CHAFFWALL_DASK_SCHEDULER:-}
    networks: [default, database, dask]
    healthcheck: { disable: true } # it has no port
    stop_grace_period: 40s
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: chaffwall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as the top of docker-compose.yml shows}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, chaffwall]
      interval: 5s
      retries: 24

  # Dask runs whatever code it is sent, so only the worker shares its network.
  dask-scheduler:
    <<: *container
    profiles: [dask]
    entrypoint: [dask, scheduler, --host, dask-scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    command: []
    networks: [dask]
    healthcheck: { disable: true }

  dask-worker:
    <<: *container
    profiles: [dask]
    entrypoint: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --no-dashboard]
    command: []
    networks: [dask]
    healthcheck: { disable: true }
    depends_on: [dask-scheduler]

networks:
  database: { internal: true }
  dask: { internal: true }

volumes:
  postgres:
