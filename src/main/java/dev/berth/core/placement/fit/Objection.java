package dev.berth.core.placement.fit;

import dev.berth.core.devices.DeviceObstacle;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Requirement;
import java.util.Comparator;

/**
 * What keeps a pod off a node. Nodes with equal objections are reported together.
 *
 * @param subject the selector, taint, port or name at fault; its text is read only for a report
 */
record Objection(Misfit misfit, Object subject) {
  /** By how many tests a node has passed. */
  static final Comparator<Objection> BY_PROGRESS =
      Comparator.comparing(Objection::misfit)
          .thenComparingInt(
              it -> it.subject instanceof DeviceObstacle devices ? stepOf(devices.kind()) : 0);

  private static int stepOf(DeviceObstacle.Kind kind) {
    return switch (kind) {
      case NO_DEVICES -> -1;
      case SELECTOR_FAILS -> 1;
      default -> 0;
    };
  }

  static Objection of(Misfit misfit) {
    return new Objection(misfit, "");
  }

  /** Narrows a selector of one term down to the requirement that the node fails. */
  Objection narrowedTo(NodeInfo node) {
    if (subject instanceof NodeSelector selector && selector.terms().size() == 1) {
      for (Requirement requirement : selector.terms().get(0).labels().requirements()) {
        if (!requirement.accepts(node.labels().get(requirement.key()))) {
          return new Objection(misfit, requirement);
        }
      }
    }
    return this;
  }

  String describe() {
    return switch (misfit) {
      case PARTITION -> "in partition " + subject + ", which it does not ask for";
      case UNSCHEDULABLE -> "cordoned or not ready";
      case SELECTOR -> "no match for the node selector or affinity " + subject;
      case TAINT -> "untolerated taint " + subject;
      case VOLUME, VOLUME_LIMIT, VOLUME_IN_USE, DEVICE, DEVICE_IN_USE -> subject.toString();
      case EXCLUDED -> "listed in " + Keys.EXCLUDED;
      case NO_DOMAIN -> "no label for " + Keys.WITHIN + "=" + subject;
      case OTHER_DOMAIN -> "outside the " + subject + " that its workload is in";
      case NO_SEGMENT_DOMAIN -> "no label for " + subject + ", the level of its segment";
      case OTHER_SEGMENT_DOMAIN -> "outside the " + subject + " that its segment is in";
      case MAINTENANCE -> "closed to work that may run past its maintenance at " + subject;
      case NOT_OFFERED -> "not offered by kube-scheduler";
      case NODE_HELD -> "held for a unit that waits ahead of it";
      case TOO_SMALL -> "too little " + subject + " even when empty";
      case NO_ROOM -> "too little " + subject + " free";
      case MAX_PER_NODE -> "at " + Keys.MAX_PER_NODE + "=" + subject;
      case NO_LEVEL -> "no label for the level " + subject + " in " + Keys.CARDINALITY;
      case ISOLATED -> "kept to another workload by " + Keys.ISOLATED;
      case SHARED -> "in use by another workload, which " + Keys.ISOLATED + " rules out";
      case CARDINALITY -> "ruled out by " + Keys.CARDINALITY + " " + subject;
      case HOST_PORT -> "host port " + subject + " in use";
      case ANTI_AFFINITY -> "ruled out by pod anti-affinity over " + subject;
      case SPREAD -> "ruled out by the topology spread over " + subject;
      case AFFINITY -> "no pod that meets its pod affinity " + subject;
      case HELD_PEER ->
          "would break the spread or affinity over " + subject + " of a pod that has room held";
    };
  }
}
