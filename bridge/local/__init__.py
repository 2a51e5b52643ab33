"""What Sensebridge fetches and runs on this machine: language data and a local OpenSearch."""
