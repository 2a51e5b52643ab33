# OpenSearch and Dashboards behind the proxy. Security is off, so only loopback ports are published.
name: sensebridge

services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - opensearch:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 10s
      start_period: 60s

  sensebridge:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: sensebridge:0.1.0
    pull_policy: build
    environment:
      SENSEBRIDGE_UPSTREAM: http://opensearch:9200
    ports:
      - 127.0.0.1:9201:9201
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 60s

  dashboards:
    image: opensearchproject/opensearch-dashboards:3.5.0
    environment:
      OPENSEARCH_HOSTS: '["http://sensebridge:9201"]'
      DISABLE_SECURITY_DASHBOARDS_PLUGIN: "true"
    ports:
      - 127.0.0.1:5601:5601
    depends_on:
      opensearch: {condition: service_healthy}
      sensebridge: {condition: service_healthy}

volumes:
  opensearch:
