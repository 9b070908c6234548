package dev.berth.core.model.disruption;

/** When a controller creates a pod in the place of one that was evicted. */
public enum Replacement {
  ALWAYS,
  /** A StatefulSet that is not Parallel creates a pod only once those before it are ready. */
  IN_ORDER,
  /** It is being deleted, or is a Job that is suspended or has only to let its pods finish. */
  NEVER
}
