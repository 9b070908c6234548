package dev.berth.core.usage;

import dev.berth.core.model.Resources;

/**
 * Hours of one resource: of a core, of a GiB for what is counted in bytes, or of one device.
 *
 * @param entitled what pods on nodes requested, within their queue's guarantee
 * @param borrowed what they requested beyond it
 * @param lent the part of an idle guarantee that borrowers used
 * @param lost the whole runs of the pods that Berth evicted, counted at each eviction
 * @param waited what pods requested while they had no node
 * @param guaranteed the guarantee, used or not
 */
public record Hours(
    double entitled, double borrowed, double lent, double lost, double waited, double guaranteed) {
  public static final Hours NONE = new Hours(0, 0, 0, 0, 0, 0);

  /** How many of the units in {@link Resources} make one of those that are counted here. */
  public static long unitOf(String resource) {
    return resource.equals(Resources.CPU) ? 1000 : Resources.isInBytes(resource) ? 1L << 30 : 1;
  }

  public double used() {
    return entitled + borrowed;
  }

  public Hours plus(Hours other) {
    return new Hours(
        entitled + other.entitled,
        borrowed + other.borrowed,
        lent + other.lent,
        lost + other.lost,
        waited + other.waited,
        guaranteed + other.guaranteed);
  }

  public Hours times(double factor) {
    return new Hours(
        entitled * factor,
        borrowed * factor,
        lent * factor,
        lost * factor,
        waited * factor,
        guaranteed * factor);
  }
}
