package dev.berth.extender;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.berth.core.verbs.FilterResult;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.extender.Requests.Offer;
import dev.berth.extender.Wire.FilterReply;
import dev.berth.extender.Wire.HostScore;
import dev.berth.extender.Wire.NodeList;
import dev.berth.extender.Wire.PreemptReply;
import dev.berth.extender.Wire.Victims;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Puts the planner's answers in the form that kube-scheduler expects. */
final class Replies {
  private Replies() {}

  /**
   * Names one refused node only. kube-scheduler takes the others as unresolvable too, and the pod's
   * condition then reads the same however many were offered, so it causes no retry.
   */
  static FilterReply filter(Offer offer, FilterResult result) {
    Set<String> passed = new HashSet<>(result.passed());
    Map<String, String> refused =
        offer.nodes().stream()
            .filter(node -> !passed.contains(node))
            .findFirst()
            .map(node -> Map.of(node, "berth: " + result.reason().summary()))
            .orElse(null);
    List<JsonNode> wholeNodes = offer.wholeNodes();
    if (wholeNodes == null) {
      return new FilterReply(null, result.passed(), refused, null);
    }
    List<JsonNode> kept =
        IntStream.range(0, wholeNodes.size())
            .filter(i -> passed.contains(offer.nodes().get(i)))
            .mapToObj(wholeNodes::get)
            .toList();
    return new FilterReply(new NodeList(kept), null, refused, null);
  }

  /** Lists every node, since some versions break ties at random only among those listed. */
  static List<HostScore> prioritize(Offer offer, int[] scores) {
    return IntStream.range(0, scores.length)
        .mapToObj(i -> new HostScore(offer.nodes().get(i), scores[i]))
        .toList();
  }

  /** Leaves out a node with no victims, which would fail the whole reply. */
  static PreemptReply preempt(List<NodeVictims> candidates) {
    Map<String, Victims> byNode = new LinkedHashMap<>();
    for (NodeVictims candidate : candidates) {
      if (!candidate.podUids().isEmpty()) {
        List<JsonNode> pods =
            candidate.podUids().stream()
                .<JsonNode>map(uid -> JsonNodeFactory.instance.objectNode().put("UID", uid))
                .toList();
        byNode.put(candidate.node(), new Victims(pods, candidate.budgetViolations()));
      }
    }
    return new PreemptReply(byNode);
  }
}
