"""From labels to thresholds: stored samples, certificates, audits, queues and the regression set."""
