package dev.berth.core.action;

/** What came of an {@link Action.Request}. */
public enum EvictionAnswer {
  ACCEPTED,
  /** No pod has that name and UID any more. */
  GONE,
  /** The API server said no, as for a budget. */
  REFUSED,
  /** It was not sent, since the planner no longer wanted it. */
  WITHDRAWN,
  /** No answer came, so the pod may or may not be evicted. */
  UNKNOWN
}
