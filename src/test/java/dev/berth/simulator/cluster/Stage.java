package dev.berth.simulator.cluster;

/** In lockstep, the parts of a round, in order. Each is over before the next begins. */
public enum Stage {
  /** Controllers and kubelets act, and Berth hears of all that has happened. */
  FACTS,
  /** The planner runs one pass. */
  PASS,
  /** Berth's writes are made, and kube-scheduler hears of all that has happened. */
  WRITES,
  /** kube-scheduler tries its pods and binds them. */
  SCHEDULING
}
