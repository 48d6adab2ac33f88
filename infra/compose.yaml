# The cluster on one Docker host. See docs/operations.md.
#   export CLICKHOUSE_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f infra/compose.yaml --profile cpu up --build --wait
name: stylestream

x-settings: &settings
  STYLESTREAM_KAFKA: kafka:29092
  STYLESTREAM_TRITON_URL: grpc://triton:8001
  STYLESTREAM_METRICS_HOST: 0.0.0.0
  STYLESTREAM_METRICS_PORT: "9470"

x-store-settings: &store-settings
  <<: *settings
  STYLESTREAM_CLICKHOUSE_URL: http://stylestream:${CLICKHOUSE_PASSWORD:?choose one of letters and digits}@clickhouse:8123/stylestream

x-stylestream: &stylestream
  build: {context: .., dockerfile: infra/docker/stylestream.Dockerfile}

x-worker: &worker
  <<: *stylestream
  restart: unless-stopped
  stop_grace_period: 60s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9470/health')"]
    interval: 15s
    start_period: 60s

x-triton: &triton
  build: {context: .., dockerfile: infra/docker/triton.Dockerfile}
  restart: unless-stopped
  shm_size: 1g
  ports: ["127.0.0.1:8001:8001"]
  networks: {default: {aliases: [triton]}}
  volumes: ["models:/models:ro", "triton-cache:/root/.cache"]
  depends_on: {repository: {condition: service_completed_successfully}}
  healthcheck:
    test: [CMD, curl, --fail, "http://127.0.0.1:8000/v2/health/ready"]
    interval: 10s
    start_period: 10m

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:29092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:29092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:29092"]
      interval: 20s
      start_period: 60s

  clickhouse:
    image: clickhouse/clickhouse-server:${CLICKHOUSE_VERSION:-26.12}
    restart: unless-stopped
    ports: ["127.0.0.1:8123:8123"]
    volumes: ["clickhouse:/var/lib/clickhouse"]
    ulimits: {nofile: {soft: 262144, hard: 262144}}
    environment:
      CLICKHOUSE_DB: stylestream
      CLICKHOUSE_USER: stylestream
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?choose one of letters and digits}
    healthcheck:
      test: [CMD-SHELL, "wget -q -O- http://$$(hostname):8123/ping"]
      interval: 10s
      start_period: 60s

  # Gives Triton the store's own heads, so that they outlast an upgrade.
  repository:
    <<: *stylestream
    command: [repository, /models]
    environment: *store-settings
    volumes: ["models:/models", "cache:/home/stylestream/.cache"]
    depends_on: {clickhouse: {condition: service_healthy}}

  triton-cpu:
    <<: *triton
    profiles: [cpu]

  triton-gpu:
    <<: *triton
    profiles: [gpu]
    environment: {STYLESTREAM_DEVICE: cuda}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  vision:
    <<: *worker
    command: [worker, vision]
    environment: *settings
    deploy: {replicas: "${VISION_WORKERS:-2}"}
    depends_on: {kafka: {condition: service_healthy}}

  store:
    <<: *worker
    command: [worker, store]
    environment: *store-settings
    depends_on:
      kafka: {condition: service_healthy}
      repository: {condition: service_completed_successfully}

  alerts:
    <<: *worker
    command: [worker, alerts]
    environment:
      <<: *store-settings
      STYLESTREAM_ALERT_URL: ${STYLESTREAM_ALERT_URL:-}
      STYLESTREAM_ALERT_SECRET: ${STYLESTREAM_ALERT_SECRET:-}
      STYLESTREAM_RECEIVERS: ${STYLESTREAM_RECEIVERS:-}
    depends_on: {store: {condition: service_healthy}}

  dashboard:
    <<: *stylestream
    profiles: [dashboard]
    restart: unless-stopped
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8765:8765"]
    environment:
      <<: *store-settings
      STYLESTREAM_DASHBOARD_TOKEN: ${STYLESTREAM_DASHBOARD_TOKEN:-}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8765/static/icon.svg')"]
    depends_on: {store: {condition: service_healthy}}

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      test: [CMD, wget, -q, -O-, "http://127.0.0.1:9090/-/ready"]

volumes: {cache: {}, clickhouse: {}, kafka: {}, models: {}, prometheus: {}, triton-cache: {}}
