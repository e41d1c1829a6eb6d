# Put POSTGRES_PASSWORD, of letters and digits, and your providers' keys in `.env` beside this file.
# docker compose -f deploy/compose.yaml up --scale worker=3
name: tidegate

x-tidegate: &tidegate
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file: [{ path: .env, required: false }]
  environment:
    DATABASE_URL: postgres://tidegate:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/tidegate
  volumes: [models:/home/tidegate/.cache]
  depends_on: { postgres: { condition: service_healthy } }
  restart: unless-stopped

services:
  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: tidegate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: [database:/var/lib/postgresql]
    shm_size: 256mb
    healthcheck: { test: [CMD, pg_isready, -h, localhost, -U, tidegate], interval: 2s, retries: 30 }
    restart: unless-stopped

  api:
    <<: *tidegate
    command: [serve, --workers, "0"]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck: { test: [CMD, curl, -fs, "http://localhost:8080/ready"], interval: 10s }

  worker:
    <<: *tidegate
    command: [worker]
    # Running steps may finish. Any that take longer are taken over by another worker.
    stop_grace_period: 10m

volumes:
  database:
  models:
