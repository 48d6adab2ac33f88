rule_files: [../../infra/prometheus/rules.yml]
tests:
  - name: a sound cluster raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="stylestream-vision"}', values: 1x60}
      - {series: 'up{job="stylestream-store"}', values: 1x60}
      - {series: 'up{job="stylestream-alerts"}', values: 1x60}
      - {series: 'stylestream_healthy{job="stylestream-vision"}', values: 1x60}
      - {series: 'stylestream_lag_messages{job="stylestream-vision"}', values: 500x60}
      - {series: 'stylestream_photos_total{job="stylestream-vision"}', values: 0+400x60}
      - {series: 'stylestream_photos_total{job="stylestream-store"}', values: 0+400x60}
      - {series: 'stylestream_rejects_total{job="stylestream-store",reason="gone"}', values: 0+200x60}
      - {series: 'stylestream_expired_messages_total{job="stylestream-store"}', values: 0x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 50m, exp_samples: []}
  - name: a cluster with every fault raises every alert
    interval: 1m
    input_series:
      - {series: 'up{job="stylestream-vision"}', values: 0x60}
      - {series: 'stylestream_healthy{job="stylestream-vision"}', values: 0x60}
      - {series: 'stylestream_lag_messages{job="stylestream-vision"}', values: 90000x60}
      - {series: 'stylestream_photos_total{job="stylestream-vision"}', values: 0+10x60}
      - {series: 'stylestream_photos_total{job="stylestream-store"}', values: 0+10x60}
      - {series: 'stylestream_rejects_total{job="stylestream-store",reason="internal_error"}', values: 0+20x60}
      - {series: 'stylestream_expired_messages_total{job="stylestream-store"}', values: 7x60}
      - {series: stylestream_notifications_waiting, values: 2x60}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: [{labels: "{}", value: 7}]
