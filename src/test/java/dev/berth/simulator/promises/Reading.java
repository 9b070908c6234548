package dev.berth.simulator.promises;

/** How a {@link Room} takes the pods' rules about one another, their volumes and their devices. */
enum Reading {
  /** Only what holds whatever other pods there are: where its volumes and its devices are. */
  APART,
  /** The pod is sure to be bound, in whichever order the pods on its node get their devices. */
  SURE,
  /** It can be bound, if the pods get their devices in the right order. */
  POSSIBLE,
  /**
   * The same, with no wait for a volume to be detached or a claim to be deallocated. Affinity and
   * spread are left out, since they may rest on pods that are just being bound.
   */
  AT_ONCE
}
