users:
  airflow: pipelines
  alerts: [alerts, alerts-staging]
groups:
  scientists: [lab-a, lab-b]
