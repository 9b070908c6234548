package dev.berth.replay;

import dev.berth.core.model.Resources;

/** One row of a trace. Its pods are a gang, and each requests {@code perPod}. */
record Job(
    String namespace,
    long submitSeconds,
    long durationSeconds,
    int pods,
    Resources perPod,
    int priority) {
  static final String GPU = "nvidia.com/gpu";

  long sizeIn(String resource) {
    return pods * perPod.get(resource);
  }

  /** If it never waits. */
  long endSeconds() {
    return submitSeconds + durationSeconds;
  }

  Job submittedAt(long seconds) {
    return new Job(namespace, seconds, durationSeconds, pods, perPod, priority);
  }
}
