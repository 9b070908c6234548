package dev.berth.kube.config;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * A Reservation, Partition or SchedulingPolicy whose spec is refused.
 *
 * @param queue the one that its spec names, or empty
 */
public record InvalidObject(
    Class<? extends HasMetadata> kind, String name, String problem, String queue) {}
