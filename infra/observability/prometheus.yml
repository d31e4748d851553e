global: { scrape_interval: 15s, evaluation_interval: 15s }
rule_files: [alerts.yml]
scrape_configs:
  - job_name: onceward
    # By DNS, so that every replica is found.
    dns_sd_configs:
      - { type: A, port: 8081, names: [audit, policy, invoker, discovery, reconciler, edge] }
