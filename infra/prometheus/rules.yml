groups:
  - name: stylestream
    rules:
      - alert: StyleStreamRoleDown
        expr: |
          absent(up{job="stylestream-vision"} == 1) or absent(up{job="stylestream-store"} == 1)
            or absent(up{job="stylestream-alerts"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: A role has no worker running. Its last log line says why.

      - alert: StyleStreamWorkerStalled
        expr: stylestream_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A worker has lag and makes no progress. Its log names the server it waits for.

      - alert: StyleStreamBacklog
        expr: |
          max(stylestream_lag_messages{job="stylestream-vision"})
            > 3 * 3600 * sum(rate(stylestream_photos_total{job="stylestream-vision"}[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The waiting photos take over three hours at this rate. Add capacity to Triton.

      - alert: StyleStreamMessagesExpired
        expr: |
          increase(stylestream_expired_messages_total[1h]) > 0
            or (stylestream_expired_messages_total > 0 unless stylestream_expired_messages_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted messages before they were read. Run `stylestream produce --again`.

      - alert: StyleStreamManyRejects
        expr: |
          sum(increase(stylestream_rejects_total{job="stylestream-store"}[30m]))
            > 20 + sum(increase(stylestream_photos_total{job="stylestream-store"}[30m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More photos are rejected than stored. `stylestream rejects` says why.

      - alert: StyleStreamReceiverDown
        expr: stylestream_notifications_waiting > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A receiver does not take its notifications. `stylestream alerts test` says why.

      - alert: StyleStreamInternalErrors
        expr: sum(increase(stylestream_rejects_total{reason="internal_error"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A worker failed on a message. After a fix, run `stylestream replay rejects`.
