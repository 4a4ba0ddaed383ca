# ClickHouse, a collector, and the demo's helpdesk under the agent. docs/fleet.md says how to start it.

x-footfall: &footfall
  build: .
  init: true
  restart: unless-stopped

services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.12
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: footfall
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?put a password of letters and digits in .env}
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: "1"
    volumes:
      - clickhouse:/var/lib/clickhouse
    ulimits:
      nofile: 262144
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]
      interval: 5s
      retries: 24

  collector:
    <<: *footfall
    # The port is published on this machine's loopback only. To let others in, put a proxy with TLS in front of it.
    command: [serve, --host, 0.0.0.0, --port, "4318", --proxy]
    ports:
      - 127.0.0.1:4318:4318
    environment:
      FOOTFALL_CLICKHOUSE_URL: http://footfall:${CLICKHOUSE_PASSWORD}@clickhouse:8123/footfall
      FOOTFALL_KEY: ${FOOTFALL_KEY:?put a key of at least 32 characters in .env}
      FOOTFALL_READ_TOKEN: ${FOOTFALL_READ_TOKEN:?put a token of at least 16 characters in .env}
      FOOTFALL_SEND_TOKEN: ${FOOTFALL_SEND_TOKEN:?put a token of at least 16 characters in .env}
    depends_on:
      clickhouse: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:4318/healthz')"]
      interval: 5s
      retries: 24

  helpdesk:
    <<: *footfall
    command: [run, --pointcuts, /src/pointcuts.toml, --, python, -m, footfall.demo.traffic, --forever]
    environment:
      FOOTFALL_KEY: ${FOOTFALL_KEY}
    volumes:
      - spool:/var/lib/footfall
    healthcheck:
      test: [CMD, test, -d, /var/lib/footfall/spool]
      interval: 5s
      retries: 24

  shipper:
    <<: *footfall
    command: [ship, --follow, --to, "http://collector:4318"]
    environment:
      FOOTFALL_KEY: ${FOOTFALL_KEY}
      FOOTFALL_SEND_TOKEN: ${FOOTFALL_SEND_TOKEN}
    volumes:
      - spool:/var/lib/footfall
    depends_on:
      collector: { condition: service_healthy }
      helpdesk: { condition: service_healthy }

volumes:
  clickhouse:
  spool:
