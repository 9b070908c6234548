package dev.berth.core.model.disruption;

/** What it takes for a Job to bear the eviction of a pod, by the Job's own failure policy. */
public enum JobEviction {
  /** The Job controller counts no pod that lacks its tracking finalizer. */
  UNTRACK,
  /** A rule on exit codes judges untracked pods too, so the pod must also leave the Job. */
  ORPHAN,
  /** The Job asks for disruptions to count. */
  COUNT
}
