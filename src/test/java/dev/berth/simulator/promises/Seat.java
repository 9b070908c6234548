package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.simulator.cluster.Pods;

/** A pod on a node: bound there, or with a hold there. */
record Seat(PodInfo pod, String node) {
  static Seat of(PodInfo boundPod) {
    return new Seat(boundPod, Pods.nodeOf(boundPod));
  }

  String uid() {
    return pod.ref().uid();
  }

  @Override
  public String toString() {
    return pod.ref() + " on " + node;
  }
}
