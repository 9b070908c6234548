package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.decision.Figure;
import dev.berth.core.state.graph.Domain;
import org.jspecify.annotations.Nullable;

/** A key of a node order. The first on which two candidates differ decides between them. */
enum Criterion {
  MOST_OWN("it has the most pods of the workload", Figure.Measure.COUNT),
  FEWEST_OWN("it has the fewest pods of the workload", Figure.Measure.COUNT),
  FEWEST_OWN_IN_ZONE("its zone has the fewest pods of the workload", Figure.Measure.COUNT),
  MOST_OWN_IN_RACK("its rack has the most pods of the workload", Figure.Measure.COUNT),
  MOST_OWN_ON_HOST("its host has the most pods of the workload", Figure.Measure.COUNT),
  AVERAGE_SHARE("it has the largest average share of the free room", Figure.Measure.SHARE),
  MINIMUM_SHARE("it has the largest share of its scarcest resource", Figure.Measure.SHARE),
  SPARES_RARE("it has no free extended resource that the pod would strand", null),
  KEEPS_DEVICES_USABLE("it keeps enough cpu and memory for the devices that stay free", null),
  LEAST_EXTENDED(
      "it has the least free of the pod's extended resources, as a share of the request",
      Figure.Measure.SHARE),
  LEAST_CPU_AND_MEMORY(
      "it has the least free cpu and memory, as a share of the request", Figure.Measure.SHARE),
  FULLEST_RACK("it ties with the next, and its rack has less room free", null),
  NAME("it ties with the next on every key, and comes first by name", null);

  private final String diagnostic;
  private final Figure.@Nullable Measure measure;

  Criterion(String diagnostic, Figure.@Nullable Measure measure) {
    this.diagnostic = diagnostic;
    this.measure = measure;
  }

  /** Says that {@code chosen} came before {@code next} on this key. */
  DecidingKey decided(String level, Domain chosen, double value, Domain next, double nextValue) {
    return new DecidingKey(
        level, chosen.name(), diagnostic, measure, value, next.name(), nextValue, 0);
  }
}
