# docs/operate/deploy.md, under "In containers", says what goes in .env.
x-casino: &casino
  build: .
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgresql://casino:${POSTGRES_PASSWORD:?set it in .env}@postgresql:5432/casino
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    CASINO_PUBLIC_URL: ${CASINO_PUBLIC_URL:?set it in .env}
    # A proxy on the host arrives from the gateway of Docker's network, which is in these ranges.
    CASINO_PROXIES: ${CASINO_PROXIES:-172.16.0.0/12,192.168.0.0/16}
  volumes: ["keys:/var/lib/casino"]

services:
  migrate:
    <<: *casino
    command: [migrate]
    depends_on:
      postgresql: {condition: service_healthy}
      redis: {condition: service_started}
  web:
    <<: *casino
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    depends_on:
      migrate: {condition: service_completed_successfully}
  worker:
    <<: *casino
    command: [worker]
    restart: unless-stopped
    depends_on:
      migrate: {condition: service_completed_successfully}
  postgresql:
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: casino
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      # While the image makes its database, the server answers on its Unix socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, casino]
      interval: 2s
      retries: 30
    restart: unless-stopped
  redis:
    image: redis:7
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    restart: unless-stopped

volumes:
  keys:
  data:
