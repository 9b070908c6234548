package dev.berth.simulator.cluster;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;

/** A pod on a node: bound there, about to be, or with a hold there. */
public record Seat(PodInfo pod, String node) {
  public static Seat of(PodInfo boundPod) {
    return new Seat(boundPod, Pods.nodeOf(boundPod));
  }

  public String uid() {
    return pod.ref().uid();
  }

  public Constraints rules() {
    return pod.spec().constraints();
  }

  @Override
  public String toString() {
    return pod.ref() + " on " + node;
  }
}
