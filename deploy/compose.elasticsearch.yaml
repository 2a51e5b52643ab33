# Elasticsearch and Kibana behind the proxy. Security is off, so only loopback ports are published.
name: sensebridge-elasticsearch

services:
  elasticsearch:
    image: elasticsearch:9.1.5
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 10s
      start_period: 60s

  sensebridge:
    extends: {file: compose.yaml, service: sensebridge}
    environment:
      SENSEBRIDGE_UPSTREAM: http://elasticsearch:9200

  kibana:
    image: kibana:9.1.5
    environment:
      ELASTICSEARCH_HOSTS: '["http://sensebridge:9201"]'
    ports:
      - 127.0.0.1:5601:5601
    depends_on:
      elasticsearch: {condition: service_healthy}
      sensebridge: {condition: service_healthy}

volumes:
  elasticsearch:
