package dev.berth.replay;

/**
 * How time passes in a replay.
 *
 * @param stepSeconds everything happens at the next multiple of this
 * @param checkpointSeconds an evicted job keeps its work up to a multiple of this; none if zero
 */
public record Clockwork(long stepSeconds, long checkpointSeconds) {
  long stepOf(long seconds) {
    return (seconds + stepSeconds - 1) / stepSeconds * stepSeconds;
  }

  long keptOf(long seconds) {
    return checkpointSeconds == 0 ? 0 : seconds / checkpointSeconds * checkpointSeconds;
  }
}
