apiVersion: 1
providers:
  - { name: onceward, type: file, options: { path: /etc/onceward/dashboards } }
