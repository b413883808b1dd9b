apiVersion: 1
providers:
  - name: latticetag
    type: file
    options:
      path: /etc/grafana/dashboards
