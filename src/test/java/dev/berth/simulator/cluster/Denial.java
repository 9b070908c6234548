package dev.berth.simulator.cluster;

import dev.berth.core.model.PodInfo;

/** What an admission policy denies for the pods that have its label. */
public enum Denial {
  EVICTION,
  /** It lets a dry run pass, so Berth cannot foresee it. */
  REAL_EVICTION,
  BINDING,
  /** Berth cannot foresee it either, as when it has no right to a dry run of a binding. */
  REAL_BINDING;

  public static final String LABEL = "example.com/deny";

  public static boolean keepsFromBinding(PodInfo pod) {
    return BINDING.appliesTo(pod) || REAL_BINDING.appliesTo(pod);
  }

  public boolean appliesTo(PodInfo pod) {
    return name().equals(pod.labels().get(LABEL));
  }
}
