# One gate on PostgreSQL. This file has not been run. See docs/operations.md.
services:
  gate:
    build: .
    init: true
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      ASKFIRST_DATABASE_URL: postgres://askfirst@postgres/askfirst
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
      ASKFIRST_PUBLIC_URL: ${ASKFIRST_PUBLIC_URL:-http://127.0.0.1:8080}
    ports:
      # Plain HTTP, so only this machine and its TLS proxy may reach it.
      - 127.0.0.1:8080:8080
    volumes:
      - keys:/data
      - ./policy:/etc/askfirst:ro
    stop_grace_period: 30s

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: askfirst
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, askfirst]
      interval: 5s
      retries: 12

volumes:
  keys:
  store:
