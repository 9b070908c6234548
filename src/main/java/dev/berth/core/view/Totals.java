package dev.berth.core.view;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;

/** The cluster in a few numbers. Only managed pods count. */
public record Totals(
    Policy.Mode mode,
    Resources capacity,
    int nodes,
    int queues,
    int runningPods,
    int waitingPods,
    int heldPods,
    HoldHistory holds) {}
