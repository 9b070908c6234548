package dev.berth.simulator.cluster;

import dev.berth.core.model.PodInfo;
import dev.berth.core.verbs.NodeVictims;
import java.util.List;

/** The three verbs, of an extender that is not ignorable. */
public interface Extender {
  /** While it is not, every call fails. */
  boolean isUp();

  List<String> filter(PodInfo pod, List<String> offered);

  int[] prioritize(PodInfo pod, List<String> offered);

  List<NodeVictims> preempt(PodInfo pod, List<NodeVictims> proposed);

  /** No verb: it tells whoever judges the run which node won, and how many devices the pod gets. */
  void chosen(PodInfo pod, String node, int devices);
}
