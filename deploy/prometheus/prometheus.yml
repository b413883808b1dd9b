global:
  scrape_interval: 10s
  evaluation_interval: 30s

rule_files: [alerts.yml]

# The dashboard and the alerts take one job to be one --app.
scrape_configs:
  - job_name: latticetag
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 8000
        refresh_interval: 10s
