package dev.berth.core.model.policy;

import java.time.Duration;

/**
 * What becomes of the nodes that are created while a gang waits for room.
 *
 * @param holdFor how long they are held for it, from the first one's creation; zero if never
 * @param preventScaleDown whether they get the {@link ScaleDownMarks} meanwhile
 */
public record AutoscalingRule(Duration holdFor, boolean preventScaleDown) {
  public static final AutoscalingRule DEFAULT = new AutoscalingRule(Duration.ofMinutes(15), false);
}
