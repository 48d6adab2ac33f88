global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yml]
scrape_configs:
  - job_name: stylestream-vision
    dns_sd_configs: [{names: [vision], type: A, port: 9470}]
  - job_name: stylestream-store
    dns_sd_configs: [{names: [store], type: A, port: 9470}]
  - job_name: stylestream-alerts
    dns_sd_configs: [{names: [alerts], type: A, port: 9470}]
  - job_name: triton
    static_configs: [{targets: ["triton:8002"]}]
