storm.scheduler: org.apache.storm.scheduler.resource.ResourceAwareScheduler
resource.aware.scheduler.priority.strategy: org.apache.storm.scheduler.resource.strategies.priority.DefaultSchedulingPriorityStrategy
blacklist.scheduler.resume.time.secs: 900
resource.aware.scheduler.user.pools:
  airflow:
    cpu: 1000
    memory: 8192.0
  alerts:
    cpu: 250
    memory: 1500
    gpu.count: 2
