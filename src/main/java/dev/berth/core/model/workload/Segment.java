package dev.berth.core.model.workload;

/**
 * Pods of one workload that must share a domain. They are those with equal segments.
 *
 * @param series that of their {@link Index}
 * @param number which run of {@code size} pods of that series they are, from 0
 * @param level a level of the topology, or a node label key
 */
public record Segment(String series, int number, int size, String level) {
  /** Such as "segments of 2 within one rack". */
  public String rule() {
    return "segments of " + size + " within one " + level;
  }
}
