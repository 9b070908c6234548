package dev.berth.core.queue.spec;

/** Whether a queue, and all under it, starts new workloads. */
public enum QueueState {
  RUNNING,
  STOPPED
}
