repo:
  namespace: yoke
  api: v2.0
