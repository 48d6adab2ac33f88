HOSTILE = "=</script><img src=x onerror=alert(1)>\"'{{7*7}}"
