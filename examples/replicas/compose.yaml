# Two gateways that serve as one; see docs/scaling.md. The variables go in a file .env beside this one.
name: openclaw

x-replica: &replica
  build: { context: ../.., dockerfile: examples/replicas/Dockerfile }
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    database: { condition: service_healthy }
  environment:
    OPENCLAW_CONFIG_PATH: /config/openclaw.json
    DATABASE_URL: postgres://openclaw@database/openclaw
    PGPASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    OPENCLAW_GATEWAY_TOKEN: ${OPENCLAW_GATEWAY_TOKEN:?choose a long token for clients}
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:?give the model's key}
    TELEGRAM_BOT_TOKEN: ${TELEGRAM_BOT_TOKEN:?give the bot's token}
  volumes:
    - ./config:/config:ro
    - workspace:/state/workspace
    - media:/state/clawkit/media

services:
  one:
    <<: *replica
    ports: ["127.0.0.1:18789:18789"]
  two:
    <<: *replica
    ports: ["127.0.0.1:18790:18789"]
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: openclaw
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, openclaw]
      interval: 2s
      retries: 30

volumes:
  database:
  workspace:
  media:
