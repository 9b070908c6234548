package dev.berth.core.model;

/** The labels and annotations that Berth reads and writes on pods. */
public final class Keys {
  public static final String PREFIX = "berth.dev/";

  public static final String QUEUE = PREFIX + "queue";
  public static final String WORKLOAD = PREFIX + "workload";
  public static final String PARTITION = PREFIX + "partition";
  public static final String FALLBACK_PARTITIONS = PREFIX + "fallback-partitions";
  public static final String RESERVATION = PREFIX + "reservation";

  public static final String MIN_PODS = PREFIX + "min-pods";
  public static final String ROLE = PREFIX + "role";
  public static final String ROLE_MIN_PODS = PREFIX + "role-min-pods";
  public static final String WITHIN = PREFIX + "within";
  public static final String SEGMENT_SIZE = PREFIX + "segment-size";
  public static final String SEGMENT_WITHIN = PREFIX + "segment-within";
  public static final String PLACEMENT = PREFIX + "placement";
  public static final String PRIORITY = PREFIX + "priority";
  public static final String EXCLUDED = PREFIX + "excluded";
  public static final String FAVORED_NODES = PREFIX + "favored-nodes";
  public static final String UNFAVORED_NODES = PREFIX + "unfavored-nodes";
  public static final String MAX_PER_NODE = PREFIX + "max-per-node";
  public static final String EXPECTED_RUNTIME = PREFIX + "expected-runtime";
  public static final String CARDINALITY = PREFIX + "cardinality";
  public static final String WORKERS = PREFIX + "workers";
  public static final String WORKER_REQUESTS = PREFIX + "worker-requests";
  public static final String EVICTABLE = PREFIX + "evictable";
  public static final String MOVABLE = PREFIX + "movable";
  public static final String ISOLATED = PREFIX + "isolated";

  /** Berth changes this annotation to make kube-scheduler try a pod again. */
  public static final String WAKE = PREFIX + "wake";

  /** The webhook's finer creation time, which orders a workload's pods of one second. */
  public static final String ADMITTED_AT = PREFIX + "admitted-at";

  /** Berth notes here the queue label that stays in force, and the refused one: {@code old>new}. */
  public static final String REFUSED_MOVE = PREFIX + "refused-move";

  /** Berth notes here that it refused to make a running borrower not evictable. */
  public static final String STAYS_EVICTABLE = PREFIX + "stays-evictable";

  /** Berth notes here that it reads the pod's keys as labels and as annotations alike. */
  public static final String EITHER_PLACE = PREFIX + "either-place";

  /** The scheduling gate that Berth lifts once its queue's limits admit the pod. */
  public static final String GATE = PREFIX + "queue-limits";

  /** The condition of a pod from which Berth has taken its Job's tracking finalizer. */
  public static final String UNTRACKED = PREFIX + "JobTrackingRemoved";

  private Keys() {}
}
