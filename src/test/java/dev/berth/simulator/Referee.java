package dev.berth.simulator;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.decision.Decision;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Planner;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.cluster.World;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Sees all that goes into the planner and all that comes out. */
public interface Referee {
  /** Makes the referee of one simulation. */
  @FunctionalInterface
  interface Factory {
    Factory NONE = (world, api, binding) -> new Referee() {};

    /** {@code binding} has the node of each pod whose bind is under way, by UID. */
    Referee create(World world, ApiServer api, Map<String, String> binding);
  }

  /** A new planner, which knows nothing yet. */
  default void started(Planner planner) {}

  default void stopped() {}

  /** What the planner remembers now is what the next one will get. */
  default void stored() {}

  default void lostItsMemories() {}

  /** The new planner has been told the cluster, and what was last stored. */
  default void recalled() {}

  default void told(Change change) {}

  /** The planner has taken in the change that it was last told, and answered with these. */
  default void took(List<Action> actions) {}

  default void answered(PodRef pod, EvictionAnswer answer) {}

  default void decided(Decision decision) {}

  default void planned(List<Action> actions) {}

  default void filtered(PodInfo pod, List<String> passed, List<Action> actions) {}

  default void preempted(PodInfo pod, List<NodeVictims> reply, List<Action> actions) {}

  /** kube-scheduler has begun to bind the pod, whose claims have so many devices. */
  default void chosen(PodInfo pod, String node, int devices) {}

  /** kube-scheduler keeps the workload off the node, and the planner cannot see why. */
  default void turnsDown(Workload workload, String node) {}

  /** A window of the reservation opens at that time, unless it is refused, changed or removed. */
  default void expectsOpening(String reservation, Instant time) {}

  /** The node must be empty at that time, unless its annotation is changed. */
  default void expectsEmpty(String node, Instant time) {}

  default void stepped() {}

  /** How each unit stands, for the report of a failure. */
  default String describe() {
    return "";
  }

  /** Nothing more will happen. */
  default void quiet() {}
}
